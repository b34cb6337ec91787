"""Builds an assignment for handing out, with care for what was done to release/ by hand."""

from pathlib import Path

from ..course.assignment import read_cells
from ..course.folder import Course
from ..course.imports import is_named_in
from ..errors import CannotStart
from ..files import write_files
from ..words import command
from .build import build
from .generate import generate
from .shared import copy_shared_files
from .stale import files_under, stale_files


def refresh(course: Course, name: str, fresh: Path) -> bool:
    """Builds into `fresh`, and updates a stale release. True if graded work is now out of date."""
    copy_shared_files(course, name)
    generate(course, name, fresh)
    release = course.release(name)
    had, wanted = files_under(release), files_under(fresh)
    text = "\n".join(cell.source for path in fresh.glob("*.ipynb") for cell in read_cells(path)[0])
    for path in sorted(wanted - had) if had else ():
        if path.suffix != ".ipynb" and not is_named_in(text, path):
            raise CannotStart(
                f"{course.show(release)} lacks {path.as_posix()}, which may have been taken out on "
                "purpose, so no zip was written. If students should have it, run "
                f"{command('autograder build', name)} first. If not, move it out of the source."
            )
    added = {path.as_posix(): (release / path).read_bytes() for path in had - wanted}
    if len(list(stale_files(course, name, fresh))) == len(added):
        return False
    changes = build(course, name).changes
    write_files(release, added)
    return bool(changes)
