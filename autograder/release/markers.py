"""The marker lines around what students must not see, and the ways in which they go wrong."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from traitlets.config import Config

from ..cells import Cell

Fault = tuple[str, str]  # the problem and its cure

_COMMENT = re.compile(r"^\s*[^\w\s].*|#.*")


@dataclass(frozen=True)
class Markers:
    begin: str
    end: str
    subject: str  # as nbgrader's own markers spell it
    flag: str  # the nbgrader metadata that the cell needs, if any
    cell_type: str  # that metadata, as Jupyter's Create Assignment panel names it

    def inside(self, cell: Cell) -> list[int]:
        """The numbers, from 0, of the lines between the markers."""
        numbers, is_open = [], False
        for number, line in enumerate(cell.source.split("\n")):
            if self.begin in line or self.end in line:
                is_open = self.begin in line
            elif is_open:
                numbers.append(number)
        return numbers

    def meant_by(self, words: list[str]) -> str:
        """The marker that a line of these words was meant to be, if any."""
        # Capitals can be a marker with a remark after it. Other text must be the whole line.
        shouted = ["".join(words[:n]) for n in range(1, 5) if "".join(words[:n]).isupper()]
        for text in dict.fromkeys(["".join(words), *shouted]):
            for marker, spelling, slips in self._spellings:
                if _is_slip(text.upper(), spelling, slips if text.isupper() else min(slips, 1)):
                    return marker
        return ""

    @cached_property
    def _spellings(self) -> list[tuple[str, str, int]]:
        """Each marker's letters and other wordings, with the slips that each may have."""
        subject = self.subject.replace(" ", "")
        wordings = [f"START{subject}", f"{subject}BEGIN", f"{subject}START", f"BEGINOF{subject}"]
        wordings += {"HIDDENTESTS": ["BEGINHIDDEN"], "MARKSCHEME": ["BEGINMARKINGSCHEME"]}.get(
            subject, []
        )
        spellings = [
            *((self.begin, text, 2) for text in (self.begin, f"BEGIN{subject}")),
            *((self.begin, text, 1) for text in wordings),
            *((self.end, text, 1) for text in (self.end, f"END{subject}")),
        ]
        spellings = [(m, "".join(_words(text)).upper(), slips) for m, text, slips in spellings]
        return [spelling for spelling in spellings if len(spelling[1]) > 8]


def course_markers(config: Config) -> tuple[Markers, Markers, Markers]:
    """For solutions, hidden tests and mark schemes, in that order."""
    solution, tests = ClearSolutions(config=config), ClearHiddenTests(config=config)
    scheme = ClearMarkScheme(config=config)
    return (
        Markers(
            solution.begin_solution_delimeter,
            solution.end_solution_delimeter,
            "SOLUTION",
            "solution" if solution.enforce_metadata else "",
            "Autograded answer or Manually graded answer",
        ),
        Markers(
            tests.begin_test_delimeter,
            tests.end_test_delimeter,
            "HIDDEN TESTS",
            "grade" if tests.enforce_metadata else "",
            "Autograder tests",
        ),
        Markers(
            scheme.begin_mark_scheme_delimeter,
            scheme.end_mark_scheme_delimeter,
            "MARK SCHEME",
            "task" if scheme.enforce_metadata else "",
            "Manually graded task",
        ),
    )


def marker_faults(cell: Cell, kinds: tuple[Markers, Markers, Markers]) -> list[Fault]:
    # A misspelt marker also leaves its partner unpaired, which would say the same thing twice.
    if misspelt := list(_misspelt(cell, kinds)):
        return misspelt
    solution, *others = kinds
    if cell.is_answer and solution.begin not in cell.source:
        return []  # none of the cell is released
    lines = cell.source.split("\n")
    for number in solution.inside(cell):
        lines[number] = ""
    released = replace(cell, source="\n".join(lines))
    return [
        *_misplaced(cell, solution),
        *(f for kind in others for f in _misplaced(released, kind)),
    ]


def _misspelt(cell: Cell, kinds: tuple[Markers, ...]) -> Iterator[Fault]:
    lines, suspects = cell.source.split("\n"), {}
    for index, line in enumerate(lines):
        if any(kind.begin in line or kind.end in line for kind in kinds):
            continue
        comment = _COMMENT.search(line)
        words = _words(line if cell.kind != "code" else comment[0] if comment else "")
        marker = next(filter(None, (kind.meant_by(words) for kind in kinds)), "")
        if marker and marker not in "".join(lines[max(0, index - 1) : index + 2]):
            suspects[index] = marker

    is_prompt = cell.kind != "code" and not (cell.is_answer or cell.is_task)
    if is_prompt and len(suspects) == 1 and not any(lines[index].isupper() for index in suspects):
        return  # such as the heading "Start solution", which has no partner
    for index, marker in suspects.items():
        yield (
            f"Line {index + 1}, {lines[index].strip()[:60]!r}, looks like a misspelt marker.",
            f"Spell it {marker}, or reword it if it is not meant as one.",
        )


def _misplaced(cell: Cell, kind: Markers) -> Iterator[Fault]:
    lines = cell.source.split("\n")
    opened, previous = 0, ""
    for number, line in enumerate(lines, 1):
        is_repeated, previous = kind.end in previous, line if line.strip() else previous
        if kind.begin in line:
            if opened:
                break
            opened = number
        elif kind.end in line:
            if not (opened or is_repeated):
                yield (
                    f"{kind.end} on line {number} has no {kind.begin} before it.",
                    f"Put {kind.begin} on a line above what students must not see.",
                )
                return
            opened = 0
    if opened:
        yield (
            f"{kind.begin} on line {opened} is never closed.",
            f"Put {kind.end} on a line of its own below it, in the same cell.",
        )
    elif kind.begin in cell.source and kind.flag and not cell.nbgrader.get(kind.flag):
        yield (
            f"{kind.begin} is in the wrong type of cell.",
            f"Move it, or set the cell's type to {kind.cell_type}.",
        )
    elif kind.begin in cell.source and not any(lines[n].strip() for n in kind.inside(cell)):
        after = cell.source.rpartition(kind.end)[2].partition("\n")[2]
        if after.strip():  # which was probably meant to be between them
            yield (
                f"There is nothing between {kind.begin} and {kind.end}.",
                "Move the markers around what students must not see, or remove them.",
            )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text[:200])


def _is_slip(text: str, spelling: str, slips: int) -> bool:
    """Whether a few letters added, lost, changed or swapped make one of the other."""
    if abs(len(text) - len(spelling)) > slips or (slips < 2 and text[:1] != spelling[0]):
        return False
    changes = SequenceMatcher(None, text, spelling).get_opcodes()
    edits = sum(max(b - a, d - c) for kind, a, b, c, d in changes if kind != "equal")
    return edits <= slips or (edits <= 4 and sorted(text) == sorted(spelling))
