"""Tells marks lost to this machine from marks lost by the student."""

import errno
import re
from contextlib import suppress

from ..course.assignment import Master
from ..errors import CannotStart, Held
from ..kernel.outputs import CellRun
from ..restore import Restored
from .execution import Reference, Turn
from .explain import NOT_ATTEMPTED
from .marks import Marks

_NEEDS_THE_MACHINE = re.compile(r"^(?:import|from) |\benviron\b")
_COLAB = (
    "A cell that only works in Google Colab failed. If the answers did not need that cell, "
    "confirm the lost marks in the formgrader."
)


def assign_blame(master: Master, turn: Turn, marks: Marks, reference: Reference) -> None:
    """Hold the submission, or pass its lost marks to a person, if the machine may be at fault."""
    if any(run.error.get("errno") in (errno.ENOSPC, errno.EDQUOT) for run in turn.runs.values()):
        raise Held("The disk filled up while it ran. Make room and grade again.")
    faults, lost = _faults(turn), marks.lost_tests(master)
    is_marked_by_hand = not turn.tests and any(cell.points for cell in master.cells)
    if not (faults and (lost or is_marked_by_hand)):
        return
    for kind, message in _faults(reference.turn(master)).items():
        if kind in faults:
            raise Held(
                f"Your own solution also fails on this machine ({message}). "
                "Mend that and grade again."
            )
    if missing := faults.get("ModuleNotFoundError"):
        note = (
            f"It needs a package that is not installed here ({missing}). Install it and regrade "
            "with --force, or confirm the lost marks in the formgrader."
        )
        marks.doubt(lost, _COLAB if re.search(r"'google(\.colab)?'", missing) else note)


def _faults(turn: Turn) -> dict[str, str]:
    """The first failure of each kind that a machine, and not the code, can be to blame for."""
    faults: dict[str, str] = {}
    for run in turn.runs.values():
        if run.accident:
            faults.setdefault(run.accident, run.outputs[-1]["evalue"])
        elif run.report.get("is_foreign") and not run.report["ran"]:
            errors = [output["evalue"] for output in run.outputs if "evalue" in output]
            faults.update({message: message for message in errors})
        elif error := run.error:
            kinds = {"ModuleNotFoundError", "ImportError", "OSError", "MemoryError"}
            kinds &= set(error["kinds"])
            if _NEEDS_THE_MACHINE.search(error["line"] or ""):
                kinds.add(error["name"])
            for kind in kinds:
                faults.setdefault(kind, f"{error['name']}: {error['message']}")
    return faults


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


_MACHINERY = re.compile(
    r"\b(?:_getframe|currentframe|f_back|f_globals|f_locals|settrace|setprofile|addaudithook"
    r"|excepthook|displayhook|linecache|ctypes|builtins|__builtins__|__code__|__globals__"
    r"|get_ipython|showtraceback|set_custom_exc|ast_transformers|run_code|run_ast_nodes"
    r"|sys\.modules|gc\.get_\w+|inspect\.(?:stack|getsource\w*|getouterframes)|selfcheck\._\w+"
    r"|mock\.patch)\b"
    r"|^[ \t]*(?:np|numpy|math|selfcheck|nose|pytest|unittest)\.[\w.]+(?= *=[^=])",
    re.MULTILINE,
)


def tampering_notes(restored: Restored) -> list[str]:
    code = [p.cell.source for p in restored.cells if p.role == "student" and p.cell.kind == "code"]
    found = dict.fromkeys(match.strip() for source in code for match in _MACHINERY.findall(source))
    if not found:
        return []
    return [f"Its code touches Python's own machinery ({', '.join(list(found)[:5])})."]
