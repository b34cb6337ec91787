"""As in nbgrader, an assignment's notebooks run in turn, and find what earlier ones left."""

import os
import threading
from dataclasses import dataclass
from pathlib import Path

from ..archives import CLUTTER, files_in_folder, within_limits
from ..cells import Cell, notebook_json
from ..course.assignment import Assignment, Master, answers_in
from ..errors import Held
from ..kernel.kernels import Kernels
from ..kernel.outputs import CellRun
from ..kernel.runner import NotebookRunner
from ..restore import Restored, with_answers

_MOST_LEFT, _MOST_FILES_LEFT = 1_000_000_000, 100_000


@dataclass(frozen=True)
class Turn:
    runs: dict[int, CellRun]  # by index in the notebook that ran
    tests: dict[str, CellRun]  # by id
    left: dict[str, bytes]  # for later notebooks: this one, and the files that it wrote


def released_notebooks(assignment: Assignment) -> dict[str, bytes]:
    """What one notebook finds of the others before their turn."""
    files = (notebook_file(master, with_answers(master, {})) for master in assignment.masters)
    return {name: content for file in files for name, content in file.items()}


def take_turn(
    runner: NotebookRunner,
    assignment: Assignment,
    master: Master,
    notebook: Restored,
    files: dict[str, bytes],
) -> Turn:
    left: dict[str, bytes] = {}

    def collect(folder: Path) -> None:
        if master is not assignment.masters[-1]:
            left.clear()  # of a kernel that had to be replaced
            left.update({n: data for n, data in _contents(folder).items() if files.get(n) != data})

    with_itself = files | notebook_file(master, notebook)
    runs = runner.run(notebook.steps, master.kernelspec, with_itself, collect)
    cells = {index: notebook.cells[index].cell for index in runs}
    return Turn(runs, {c.grade_id: runs[i] for i, c in cells.items() if c.is_test}, left)


def _contents(folder: Path) -> dict[str, bytes]:
    listed = within_limits(files_in_folder(folder, CLUTTER), _MOST_LEFT, _MOST_FILES_LEFT)
    if listed is None:
        raise Held(
            f"A notebook leaves over {_MOST_LEFT // 10**9} GB or {_MOST_FILES_LEFT:,} files for "
            "the next. Have it delete those that the next does not need, and grade again."
        )
    empty = (Path(path) for path, folders, files in os.walk(folder) if not (folders or files))
    folders = {f"{path.relative_to(folder).as_posix()}/": b"" for path in empty}
    return folders | {file.path: file.read() for file in listed if not file.is_link}


def notebook_file(master: Master, notebook: Restored) -> dict[str, bytes]:
    """For `%run`, and for tests that read the notebook. It has nothing hidden in it."""
    cells = (placed.cell for placed in notebook.cells)
    released = (master.by_grade_id[cell.grade_id] if cell.is_locked else cell for cell in cells)
    return {f"{master.name}.ipynb": notebook_json(map(Cell.to_json, released), {})}


class Reference:
    """Each notebook runs once, when first asked for. Safe to share between threads."""

    def __init__(self, assignment: Assignment, kernels: Kernels) -> None:
        self._assignment, self._kernels = assignment, kernels
        self._turns: dict[str, Turn | Held] = {}
        self._lock = threading.RLock()

    def files(self, master: Master) -> dict[str, bytes]:
        """What the solution of this notebook runs beside."""
        masters = self._assignment.masters
        files = self._assignment.solution_files | released_notebooks(self._assignment)
        for earlier in masters[: masters.index(master)]:
            files |= self.turn(earlier).left
        return files

    def turn(self, master: Master) -> Turn:
        with self._lock:
            if master.name not in self._turns:
                try:
                    self._turns[master.name] = self._run(master)
                except Held as reason:
                    self._turns[master.name] = reason
        if isinstance(turn := self._turns[master.name], Held):
            raise Held(f"Your own solution could not be run for comparison. {turn}")
        return turn

    def _run(self, master: Master) -> Turn:
        if not (solution := self._assignment.solution(master)):
            return Turn({}, {}, {})
        runner, notebook = NotebookRunner(self._kernels), with_answers(master, answers_in(solution))
        return take_turn(runner, self._assignment, master, notebook, self.files(master))
