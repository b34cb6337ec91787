"""As in nbgrader, an assignment's notebooks run in turn, and find what earlier ones left."""

from dataclasses import dataclass
from pathlib import Path

from ..cells import Cell, notebook_json
from ..course.assignment import Assignment, Master
from ..intake.folder import read_submission
from ..restore import Restored, with_answers
from .outputs import CellRun
from .run import NotebookRunner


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
            found = read_submission(folder, ignore=[]).files
            left.clear()  # of a kernel that had to be replaced
            left.update({name: data for name, data in found.items() if files.get(name) != data})

    with_itself = files | notebook_file(master, notebook)
    runs = runner.run(notebook.steps, master.kernelspec, with_itself, collect)
    cells = {index: notebook.cells[index].cell for index in runs}
    return Turn(runs, {c.grade_id: runs[i] for i, c in cells.items() if c.is_test}, left)


def notebook_file(master: Master, notebook: Restored) -> dict[str, bytes]:
    """For `%run`, and for tests that read the notebook. It has nothing hidden in it."""
    cells = (placed.cell for placed in notebook.cells)
    released = (master.by_grade_id[cell.grade_id] if cell.is_locked else cell for cell in cells)
    return {f"{master.name}.ipynb": notebook_json(map(Cell.to_json, released), {})}
