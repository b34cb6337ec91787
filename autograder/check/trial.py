"""Grades one notebook's solution, with some answers swapped, by the grader's own stages."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from ..cells import Cell
from ..course.answers import answer_cell
from ..course.assignment import Assignment, Master, answers_in
from ..course.folder import Course
from ..errors import Held
from ..grade.execution import released_notebooks, run_notebook, steps_of
from ..grade.marks import Mark, score
from ..kernel.inside.probe.messages import Role, Step
from ..kernel.kernels import Kernels
from ..kernel.outputs import CellRun
from ..kernel.runner import NotebookRunner
from ..release.findings import Finding, cell_place
from ..restore import with_answers

# Figures are still made, so tests can inspect them. Turning them into pixels is the slow part.
_NO_PICTURES = "get_ipython().display_formatter.active_types = ['text/plain']"


class Unscorable(Held):
    """The notebook ran, and a test gave a score that cannot be a mark."""


@dataclass(frozen=True)
class Outcome:
    runs: dict[int, CellRun]  # by index in the released notebook
    marks: dict[str, Mark]
    lost: set[str]  # the tests that ran and did not give all their marks


class Trial:
    """Safe to share between threads."""

    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        master: Master,
        kernels: Kernels,
        files: dict[str, bytes],
    ) -> None:
        self.master, self._kernels = master, kernels
        self._assignment = replace(assignment, masters=(master,))  # so no files are carried over
        self.path = assignment.source / f"{master.name}.ipynb"
        self.file = course.show(self.path)
        self.files = files
        self._untouched_files = assignment.solution_files | released_notebooks(assignment)
        self.source = assignment.solution(master)
        self.solution = answers_in(self.source)
        self.points = sum(cell.points for cell in master.cells)
        self.tests = [cell for cell in master.cells if cell.is_test and cell.points]

    def run(
        self,
        answers: dict[str, str],
        pictures: bool = True,
        hidden: bool = True,
        only: Collection[int] | None = None,
        files: dict[str, bytes] | None = None,
    ) -> Outcome:
        """Answer cells not in `answers` stay as released. Raises Held as grading would."""
        master = self.master if hidden else self.master.without_hidden_tests()
        notebook = with_answers(master, answers)
        steps = {i: s for i, s in steps_of(master, notebook).items() if only is None or i in only}
        prelude = {} if pictures or not master.is_python else {-1: Step(_NO_PICTURES, Role.GIVEN)}
        runner, files = NotebookRunner(self._kernels), files or self.files
        run = run_notebook(runner, self._assignment, master, notebook, files, prelude | steps)
        run.cells.pop(-1, None)
        try:
            marks = score(run).marks
        except Held as reason:
            raise Unscorable(reason.cause, reason.cure) from None
        tests = (master.cells[index] for index in steps if master.cells[index].is_test)
        lost = {test.grade_id for test in tests if (marks[test.grade_id].score or 0) < test.points}
        return Outcome(run.cells, marks, lost)

    def untouched(self) -> Outcome:
        """With no answers here, and none in the assignment's earlier notebooks."""
        return self.run({}, files=self._untouched_files)

    def tests_of(self, answer: Cell) -> set[str]:
        """The tests, worth marks, that come between this answer cell and the next."""
        owners = {
            test.grade_id: answer_cell(self.master.cells, test.grade_id) for test in self.tests
        }
        return {
            test for test, owner in owners.items() if owner and owner.grade_id == answer.grade_id
        }

    def index_in_source(self, cell: Cell) -> int | None:
        """None for a cell of the header or footer."""
        alike = [
            index
            for index, original in enumerate(self.source)
            if original.grade_id == cell.grade_id
            and (cell.grade_id or original.lines == cell.lines)
        ]
        return min(alike, key=lambda index: self.source[index].id != cell.id, default=None)

    def finding(self, cell: Cell, problem: str, cure: str) -> Finding:
        if (index := self.index_in_source(cell)) is None:
            place = cell_place(self.master.cells.index(cell), cell)
            return Finding(self.file, f"{place} of the release", problem, cure)
        return Finding(self.file, cell_place(index, self.source[index]), problem, cure)
