"""Keeps out of a release the files that are part of its hidden tests."""

from pathlib import Path

from ..course.assignment import read_cells
from ..course.folder import Course
from ..course.imports import is_named_in
from .markers import course_markers


def withhold(course: Course, name: str, release: Path) -> None:
    """Remove the shared files, and the hidden tests' own modules, that students see no word of."""
    texts = [cell.source for path in release.glob("*.ipynb") for cell in read_cells(path)[0]]
    for path in (*course.shared_files(), *_modules_of_hidden_tests(course, name)):
        scripts = (script for script in release.glob("*.py") if script.name != path.name)
        code = [script.read_text("utf-8", errors="replace") for script in scripts]
        if not is_named_in("\n".join([*texts, *code]), path):
            (release / path.name).unlink(missing_ok=True)


def _modules_of_hidden_tests(course: Course, name: str) -> list[Path]:
    """Not one that a solution needs too, or that students are to fill in."""
    cells = [cell for path in course.notebooks(name) for cell in read_cells(path)[0]]
    tests = course_markers(course.config)[1]
    hidden = "\n".join(cell.source.split("\n")[n] for cell in cells for n in tests.inside(cell))
    theirs = [cell.source for cell in cells if cell.is_answer]
    theirs += course.autograde.exclude_overwriting.get(name, [])
    return [
        path
        for path in course.source(name).glob("*.py")
        if is_named_in(hidden, path) and not is_named_in("\n".join(theirs), path)
    ]
