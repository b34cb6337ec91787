"""The mark for each graded cell. A test earns marks only if it was seen to run and pass."""

import ast
import hashlib
import math
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..cells import Cell, parse
from ..course.assignment import Master
from ..errors import Held
from ..execute.outputs import CellRun
from ..restore import Placed, Restored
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
        if cell.is_answer and _is_unanswered(master, restored, index):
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


def _is_unanswered(master: Master, restored: Restored, index: int) -> bool:
    """An untouched stub, with nothing about that could be the answer in the wrong cell."""
    cell = restored.cells[index].cell
    if cell.lines != master.by_grade_id[cell.grade_id].lines:
        return False
    own = {
        at: placed.cell
        for at, placed in enumerate(restored.cells)
        if placed.role == "student" and not placed.cell.is_answer
    }
    if index - 1 in own or index + 1 in own:
        return False
    if cell.kind != "code":
        return all(other.kind == "code" and _is_only_code(other) for other in own.values())
    start = max((at for at in range(index) if restored.cells[at].cell.points), default=0)
    tasks = (at for at, placed in enumerate(restored.cells) if at > index and placed.cell.is_task)
    stop = next(tasks, len(restored.cells))  # what follows a task is the answer to that
    return not (cell.is_graded and any(start < at < stop and own[at].kind == "code" for at in own))


def _is_only_code(cell: Cell) -> bool:
    """Not prose, and not just comments, strings or printed text, where an answer could be."""
    tree = parse(cell.source)
    return tree is not None and any(
        not isinstance(statement, ast.Expr)
        or any(isinstance(n, ast.Name) and n.id != "print" for n in ast.walk(statement))
        for statement in tree.body
    )


def work_digests(restored: Restored) -> dict[str, str]:
    """For each graded cell, a digest of the student's cells that a marker would read for it."""
    cells, digests = restored.cells, {}
    graded = [i for i, placed in enumerate(cells) if placed.cell.is_graded]
    tested: list[Placed] = []
    for before, index, after in zip([-1, *graded], graded, [*graded[1:], len(cells)], strict=False):
        cell = cells[index].cell
        if cell.is_test:  # several tests in a row share one answer
            section = tested = _students(cells[before + 1 : index + 1]) or tested
        elif cell.is_task:
            section = _students(cells[index:after])
        else:
            section = tested = _block_around(cells, index)
        text = [(placed.cell.lines, placed.cell.attachments) for placed in section]
        digests[cell.grade_id] = hashlib.sha256(ascii(text).encode()).hexdigest()[:16]
    return digests


def _students(cells: tuple[Placed, ...]) -> list[Placed]:
    return [placed for placed in cells if placed.role == "student"]


def _block_around(cells: tuple[Placed, ...], index: int) -> list[Placed]:
    def is_extra(at: int) -> bool:
        return 0 <= at < len(cells) and cells[at].role == "student" and not cells[at].cell.is_answer

    start, stop = index, index + 1
    while is_extra(start - 1):
        start -= 1
    while is_extra(stop):
        stop += 1
    return list(cells[start:stop])
