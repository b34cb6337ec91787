"""Tells this assignment's notebooks from the course's others, which can share ids and a header."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ..archives import READ_ERRORS, File
from ..cells import Cell
from ..course.assignment import Assignment, read_cells
from ..course.folder import Course
from ..course.lessons import find_lessons
from ..errors import CannotStart, Held
from .notebook import Unreadable, read_notebook

_SAMPLE, _LARGEST = 15, 20_000_000


class Lookalikes:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._course, self.name = course, assignment.name
        self.assignments = course.assignments()
        self._own = [_features(master.cells) for master in assignment.masters]

    def closer(self, cells: list[Cell]) -> str:
        """The assignment or lesson that these cells are more like than ours, if any."""
        found = _features(cells)
        if any(own == found for own in self._own):  # undamaged, so the others need not be read
            return ""
        ours = [("", own) for own in self._own]
        return max([*ours, *self._others], key=lambda known: len(known[1] & found))[0]

    @cached_property
    def _others(self) -> list[tuple[str, set[object]]]:
        course = self._course
        others = [(f"the lesson {p.stem}", _features(_read(p))) for p in find_lessons(course)]
        ours = [_questions(_read(path)) for path in course.notebooks(self.name)]
        for name in self.assignments:
            for source in course.notebooks(name) if name != self.name else ():
                cells = _read(source)
                # A copy kept of this very assignment would be closer than it after any rewording.
                if not any(2 * len(own & _questions(cells)) > len(own) for own in ours):
                    released = _read(course.release(name) / source.name)
                    others.append((name, _features(released or cells)))
        return others


def refuse_other_assignment(lookalikes: Lookalikes, files: list[File]) -> None:
    """Or the download of one assignment would replace the class's work on another."""
    notebooks = [f for f in files if f.path.endswith(".ipynb") and f.size < _LARGEST]
    votes: Counter[str] = Counter()
    for file in notebooks[:: len(notebooks) // _SAMPLE + 1]:
        with suppress(Unreadable, Held, *READ_ERRORS):
            votes[lookalikes.closer(read_notebook(file.read()))] += 1
    for other, number in votes.most_common(1):
        if other in lookalikes.assignments and number > votes.total() / 2:
            raise CannotStart(
                f"These notebooks are {other}, and not {lookalikes.name}, so nothing was taken in. "
                f"Grade them as {other}, or add --replace to take them as they are."
            )


def _read(path: Path) -> list[Cell]:
    with suppress(CannotStart):
        return read_cells(path)[0]
    return []


def _questions(source: list[Cell]) -> set[object]:
    return {cell.lines for cell in source if cell.is_answer or cell.is_test}


def _features(cells: Iterable[Cell]) -> set[object]:
    """The ids, and the text that is not an answer."""
    pairs = ((cell.grade_id, () if cell.is_answer else cell.lines) for cell in cells)
    return {feature for pair in pairs for feature in pair if feature}
