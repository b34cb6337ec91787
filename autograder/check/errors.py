"""Turns the errors of a notebook's run into findings."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

Place = TypeVar("Place")

RUN_ALL = "Restart the kernel, run all the cells, and mend this one."
_MISSING_FILE = re.compile(r"No such file|cannot open file|\.\w+ not found")
_CURES = {
    "UsageError": "Correct the magic's name or arguments, or load the extension that defines it.",
    "ModuleNotFoundError": "Correct the name, or install the package here and for your students.",
    "CellTimeoutError": "Make it quicker, or raise c.Execute.timeout in nbgrader_config.py.",
    "PermissionError": "Graded code reads only the assignment's folder. Put the file there, or "
    "name its folder in c.Autograder.readable.",
    "FileNotFoundError": "Correct the file's name, or put the missing file back. An assignment can "
    "read only files in its own folder that c.CourseDirectory.ignore does not name.",
}


@dataclass(frozen=True)
class CellFault:
    problem: str
    cure: str
    error_name: str = ""


DOES_NOT_RAISE = CellFault(
    "It is tagged to raise an error, and raises none.", "Make it raise, or take the tag off."
)


def error_fault(name: str, message: str, usual_cure: str = RUN_ALL) -> CellFault:
    problem = f"It stops with {name}: {message.strip()[:600]}".removesuffix(": ")
    kind = "FileNotFoundError" if _MISSING_FILE.search(message) else name
    return CellFault(problem, _CURES.get(kind, usual_cure), name)


def causes(faults: Iterable[tuple[Place, CellFault]]) -> Iterator[tuple[Place, CellFault]]:
    """Leave out the undefined names that follow from an earlier cell's failure."""
    for count, (place, fault) in enumerate(faults):
        if not (count and fault.error_name == "NameError"):
            yield place, fault
