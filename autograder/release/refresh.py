"""Builds an assignment for handing out, with care for what was done to release/ by hand."""

from pathlib import Path

from ..course.folder import Course
from ..errors import CannotStart
from ..files import write_files
from ..words import command
from .build import Built, build
from .generate import generate
from .shared import copy_shared_files
from .stale import files_under, stale_files


def refresh(course: Course, name: str, fresh: Path) -> Built | None:
    """Builds into `fresh`, and updates a stale release. None if that was up to date."""
    copy_shared_files(course, name)
    generate(course, name, fresh)
    release = course.release(name)
    had, wanted = files_under(release), files_under(fresh)
    if had and (lacking := sorted(path.as_posix() for path in wanted - had)):
        raise CannotStart(
            f"{course.show(release)} lacks {', '.join(lacking[:5])}, which may have been taken out "
            "on purpose, so no zip was written. If students should have it, run "
            f"{command('autograder build', name)} first. If not, move it out of the source."
        )
    added = {path.as_posix(): (release / path).read_bytes() for path in had - wanted}
    if len(list(stale_files(course, name, fresh))) == len(added):
        return None
    built = build(course, name)
    write_files(release, added)
    return built
