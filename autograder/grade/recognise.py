"""Which notebook of the course a submitted one is: the one that it most resembles."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from ..archives import READ_ERRORS, File
from ..cells import Cell
from ..course.assignment import Assignment, Master, read_cells
from ..course.folder import Course
from ..course.lessons import find_lessons
from ..errors import CannotStart, Held
from ..restore import Restored, restore
from .notebook import Unreadable, read_notebook

_SAMPLE, _LARGEST_SAMPLED = 15, 20_000_000
_NAME_WEIGHT = 1.5  # a file's name settles it, unless its contents plainly say otherwise


@dataclass(frozen=True)
class Match:
    master: Master
    restored: Restored


@dataclass(frozen=True)
class Stranger:
    looks_like: str = ""  # another assignment or a lesson, if any


class Recogniser:
    def __init__(self, assignment: Assignment, course: Course | None = None) -> None:
        self._assignment, self._course = assignment, course

    def recognise(self, cells: list[Cell], path: str) -> Match | Stranger:
        stem = PurePosixPath(path).name.lower().partition(".ipynb")[0]

        def fit(match: Match) -> float:
            is_named_so = match.master.name.lower() == stem
            return match.restored.resemblance * (_NAME_WEIGHT if is_named_so else 1)

        best = max((Match(m, restore(m, cells)) for m in self._assignment.masters), key=fit)
        if best.restored.resemblance == 1:
            return best

        shared, closest = best.restored.resemblance * len(best.master.cells), ""
        foreign_texts = _texts(cells) - _texts(best.master.cells)
        for name, other in self._others:
            if foreign_texts & _texts(other.cells):  # or it cannot be closer, and restoring is slow
                theirs = restore(other, cells).resemblance * len(other.cells)
                if theirs > shared:
                    shared, closest = theirs, name
        return best if shared and not closest else Stranger(closest)

    def refuse_other_assignment(self, files: list[File]) -> None:
        """Or the download of one assignment would replace the class's work on another."""
        notebooks = [f for f in files if f.path.endswith(".ipynb") and f.size < _LARGEST_SAMPLED]
        votes: Counter[str] = Counter()
        for file in notebooks[:: len(notebooks) // _SAMPLE + 1]:
            with suppress(Unreadable, Held, *READ_ERRORS):
                found = self.recognise(read_notebook(file.read()), file.path)
                votes[found.looks_like if isinstance(found, Stranger) else ""] += 1
        for other in self._course.assignments() if self._course else []:
            if votes[other] > votes.total() / 2:
                raise CannotStart(
                    f"These notebooks are {other}, and not {self._assignment.name}, so nothing was "
                    f"taken in. Grade them as {other}, or add --replace to take them as they are."
                )

    @cached_property
    def _others(self) -> list[tuple[str, Master]]:
        if not (course := self._course):
            return []
        others = [(f"the lesson {path.stem}", _read(path)) for path in find_lessons(course)]
        ours = [_questions(path) for path in course.notebooks(self._assignment.name)]
        for name in course.assignments():
            for source in course.notebooks(name):
                # A copy kept of this very assignment would be closer than it after any rewording.
                questions, released = _questions(source), course.release(name) / source.name
                is_ours = any(2 * len(own & questions) > len(own) for own in ours)
                if name != self._assignment.name and not is_ours:
                    others.append((name, _read(released if released.exists() else source)))
        return others


def _read(path: Path) -> Master:
    cells: list[Cell] = []
    with suppress(CannotStart):
        cells = read_cells(path)[0]
    return Master(path.stem, tuple(cells), {cell.grade_id: cell.source for cell in cells}, {})


def _questions(source: Path) -> set[tuple[str, ...]]:
    return {cell.lines for cell in _read(source).cells if cell.is_answer or cell.is_test}


def _texts(cells: list[Cell] | tuple[Cell, ...]) -> set[tuple[str, ...]]:
    return {cell.lines for cell in cells if cell.lines}
