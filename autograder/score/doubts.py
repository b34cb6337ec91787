"""Marks that the tests gave, and that a person should see before they stand."""

from contextlib import suppress

from ..course.assignment import Master
from ..errors import CannotStart, Held
from ..execute.outputs import CellRun
from ..execute.turns import Turn
from .explain import NOT_ATTEMPTED
from .marks import Marks
from .reference import Reference


def doubt_odd_tests(master: Master, turn: Turn, marks: Marks, reference: Reference) -> None:
    """A test that no answer can pass here, or one that passed while it reported a failure."""
    lost = marks.lost_tests(master)
    failed = [n for n in lost if not marks.by_id[n].explanation.startswith(NOT_ATTEMPTED)]
    failed = [name for name in failed if _failure(turn.tests.get(name))]
    noisy = [
        name
        for name, run in turn.tests.items()
        if run.report.get("complained") and marks.by_id[name].score
    ]
    if not (failed or noisy):
        return
    with suppress(Held, CannotStart):  # with nothing to compare, the tests have the last word
        solution = reference.turn(master).tests
        shared = [n for n in failed if _failure(turn.tests[n]) == _failure(solution.get(n))]
        marks.doubt(
            shared,
            f"Your own solution fails {', '.join(shared)} in the same way here. See why with "
            "`autograder check`, or confirm the lost marks in the formgrader.",
        )
        noisy = [n for n in noisy if n in solution and not solution[n].report.get("complained")]
        marks.doubt(
            noisy,
            f"It passed {', '.join(noisy)}, which wrote to stderr for it and not for your "
            "solution. Check the mark in the formgrader. Only an error fails a test.",
        )


def doubt_partial_upload(master: Master, turn: Turn | None, marks: Marks, shelf: str) -> None:
    """For work with earlier attempts. In some systems each upload is an attempt of its own."""
    errors = [run.error.get("name") for run in turn.runs.values()] if turn else []
    if not turn or "FileNotFoundError" in errors:
        marks.doubt(
            marks.lost_tests(master) if turn else list(marks.by_id),
            f"The latest attempt lacks a file, which may be among the earlier ones in {shelf}/. "
            "Copy it in and grade again, or confirm the lost marks in the formgrader.",
        )


def _failure(run: CellRun | None) -> object:
    if run and run.error:
        return [run.error[key] for key in ("name", "message", "line")]
    return bool(run and run.report.get("value") in (False, "0.0"))
