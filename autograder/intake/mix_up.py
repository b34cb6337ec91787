"""Stops the download of one assignment from replacing the class's work on another."""

from collections import Counter
from contextlib import suppress

from ..archives import READ_ERRORS, File
from ..cells import Cell
from ..course.assignment import read_cells
from ..course.folder import Course
from ..errors import CannotStart, Held
from .notebook import Unreadable, read_notebook

_SAMPLE, _LARGEST = 15, 20_000_000


def refuse_other_assignment(course: Course, name: str, files: list[File]) -> None:
    known: dict[str, set[str]] = {}
    for assignment in course.assignments():
        with suppress(CannotStart):
            paths = course.notebooks(assignment)
            known[assignment] = {i for path in paths for i in _ids(read_cells(path)[0])}
    notebooks = [f for f in files if f.path.endswith(".ipynb") and f.size < _LARGEST]
    votes: Counter[str] = Counter()
    for file in notebooks[:: len(notebooks) // _SAMPLE + 1] if name in known else ():
        with suppress(Unreadable, Held, *READ_ERRORS):
            ids = _ids(read_notebook(file.read()))
            votes[max(known, key=lambda a: (len(known[a] & ids), a == name))] += 1
    for likeliest, number in votes.most_common(1):
        if likeliest != name and number > votes.total() / 2:
            raise CannotStart(
                f"These notebooks are {likeliest}, and not {name}, so nothing was taken in. "
                f"Grade them as {likeliest}, or add --replace to take them as they are."
            )


def _ids(cells: list[Cell]) -> set[str]:
    return {cell.grade_id for cell in cells if cell.grade_id}
