"""The mark for each graded cell. A test earns marks only if it was seen to run and pass."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..cells import Cell
from ..course.assignment import Master
from ..errors import Held
from ..kernel.outputs import CellRun
from ..restore import Restored
from .answers import is_unanswered, work_digests
from .explain import NOT_HANDED_IN, explain


@dataclass(frozen=True)
class Mark:
    score: float | None  # None where a person must mark it
    work: str = ""  # a digest of the answer, to tell when a manual mark is out of date
    explanation: str = ""  # safe to show to the student
    is_doubtful: bool = False  # a person must confirm the score


@dataclass
class Marks:
    by_id: dict[str, Mark] = field(default_factory=dict)
    unanswered: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)  # for the instructor alone

    def lost_tests(self, master: Master) -> list[str]:
        tests = (cell for cell in master.cells if cell.is_test)
        return [test.grade_id for test in tests if self.by_id[test.grade_id].score != test.points]

    def doubt(self, names: list[str], note: str) -> None:
        """Keep these marks as they are, for a person to confirm."""
        self.by_id |= {name: replace(self.by_id[name], is_doubtful=True) for name in names}
        self.notes += [note] if names else []


def score(master: Master, restored: Restored, runs: dict[int, CellRun]) -> Marks:
    """`runs` holds a run for each code cell, by its index in the restored notebook."""
    marks, digests = Marks(), work_digests(restored)
    for index, placed in enumerate(restored.cells):
        cell = placed.cell
        if cell.is_answer and is_unanswered(master, restored, index):
            marks.unanswered.add(cell.grade_id)
        if cell.is_test:
            run = runs.get(index, CellRun())
            earned, reason = _score_test(cell, run, marks.notes)
            if earned is None:
                reason = explain(master, cell, run)
            marks.by_id[cell.grade_id] = Mark(earned or 0.0, digests[cell.grade_id], reason)
        elif cell.is_graded:
            # A task worth nothing only carries a prompt and its mark scheme.
            is_zero = cell.grade_id in marks.unanswered or (cell.is_task and not cell.points)
            marks.by_id[cell.grade_id] = Mark(0.0 if is_zero else None, digests[cell.grade_id])
    return marks


def nothing_handed_in(master: Master) -> Marks:
    mark = Mark(0.0, "", f"{NOT_HANDED_IN}.")
    return Marks({cell.grade_id: mark for cell in master.cells if cell.is_graded})


def _score_test(test: Cell, run: CellRun, notes: list[str]) -> tuple[float | None, str]:
    """None where the test failed with an error."""
    if not test.lines:
        return test.points, ""
    is_foreign = run.report.get("is_foreign")
    if not run.report.get("ran") or run.error or run.has_error or run.accident:
        return None, ""
    if is_foreign and run.has_stderr:
        return 0, "The test wrote an error message."
    value = run.report.get("value")
    if value is None:
        value = _shown_number(run)
    if value is False:
        return 0, "The test came out False."
    if value is None or value is True or not test.points:
        return test.points, ""
    number = float(value)
    if math.isnan(number) or number < 0:
        notes.append(f"The test {test.grade_id} ended in {number:g}, so it earned 0.")
        return 0, "The test could not work out a score from your answer."
    if number > test.points + 1e-9:
        raise Held(
            f"The test {test.grade_id} ended in {number:g}, but is worth only {test.points:g}. "
            "Mend the test, then build and grade again."
        )
    return min(number, test.points), "Partly right." if 0 < number < test.points else ""


def _shown_number(run: CellRun) -> float | None:
    """nbgrader's rule, for other languages and for objects that merely print as numbers."""
    for output in run.outputs:
        if output["output_type"] == "execute_result":
            with suppress(ValueError, TypeError, KeyError):
                return float(output["data"]["text/plain"])
    return None
