"""Turns the errors of a notebook's run into findings."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from ..release.markers import Fault

Place = TypeVar("Place")

RUN_ALL = "Restart the kernel, run all the cells, and mend this one."
_MISSING_FILE = re.compile(r"FileNotFoundError|No such file|cannot open file|\.\w+ not found")
_CURES = {
    "UsageError": "Correct the magic's name or arguments, or load the extension that defines it.",
    "ModuleNotFoundError": "Correct the name, or install the package here and for your students.",
    "CellTimeoutError": "Make it quicker, or raise c.Execute.timeout in nbgrader_config.py.",
    "PermissionError": "Graded code reads only the assignment's folder, so put the file there.",
}


def error_fault(name: str, message: str) -> Fault:
    problem = f"It stops with {name}: {message.strip()[:600]}".removesuffix(": ")
    if _MISSING_FILE.search(problem):
        return problem, (
            "Correct the file's name, or put the missing file back. An assignment can read only "
            "files in its own folder that c.CourseDirectory.ignore does not name."
        )
    return problem, _CURES.get(name, RUN_ALL)


def causes(faults: Iterable[tuple[Place, Fault]]) -> Iterator[tuple[Place, Fault]]:
    """Leave out the undefined names that follow from an earlier cell's failure."""
    for count, (place, fault) in enumerate(faults):
        if not (count and "NameError" in fault[0]):
            yield place, fault
