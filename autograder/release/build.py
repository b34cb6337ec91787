"""source/ to release/ and the gradebook. Both change together, or neither does."""

import shutil
from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from ..course.assignment import Assignment, NotBuilt, ReleaseLost, load_assignment
from ..course.folder import QUIET_LOG, Course
from ..errors import CannotStart
from ..files import remove_folder, replacing_folder, write_files
from ..gradebook.backup import back_up_before_build, has_gradebook, refuse_if_marks_are_lost
from ..gradebook.questions import Changes, register
from ..words import command, count
from .generate import generate
from .shared import copy_shared_files
from .stale import files_under, stale_files


@dataclass(frozen=True)
class Built:
    changes: Changes
    backup: Path | None


class WouldDropMarks(CannotStart):
    def __init__(self, name: str, losses: dict[str, set[str]]) -> None:
        cells = ", ".join(f"{cell} ({count(len(who), 'student')})" for cell, who in losses.items())
        self.problem = f"{name} no longer has these cells, which hold manual marks or comments: "
        self.problem += f"{cells}."
        super().__init__(
            f"{self.problem} Put them back under the same ids, or run "
            f"{command('autograder build', name, '--yes')} to drop them."
        )


def build(course: Course, name: str, drop_marks: bool = False) -> Built:
    """Raises Refused or WouldDropMarks, having changed nothing."""
    refuse_if_marks_are_lost(course, name)
    settings = _nbgrader_settings(course, name)
    with chdir(course.root):
        settings.run_pre_convert_hook()
    copy_shared_files(course, name)
    with TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True) as scratch:
        draft = Path(scratch, "new")
        notebooks = generate(course, name, draft)
        with course.gradebook() as gradebook:
            if not settings.create_assignment:
                _require_listed(gradebook, name)
            changes, backup = register(gradebook, name, notebooks), None
            if changes.losses and not drop_marks:
                raise WouldDropMarks(name, changes.losses)
            if changes:
                gradebook.db.rollback()  # a large change locks out the reader that makes the copy
                backup = back_up_before_build(gradebook.engine, course.root)
                register(gradebook, name, notebooks)
            _publish(draft, course.release(name), gradebook.db.commit)
    settings.set_permissions(name, ".")
    with chdir(course.root):
        settings.run_post_convert_hook()
    return Built(changes, backup)


def _nbgrader_settings(course: Course, name: str) -> GenerateAssignment:
    directory = CourseDirectory(config=course.config, log=QUIET_LOG)
    directory.root, directory.assignment_id, directory.student_id = str(course.root), name, "."
    converter = GenerateAssignment(coursedir=directory, config=course.config, log=QUIET_LOG)
    converter.notebooks = list(map(str, course.notebooks(name)))
    return converter


def _require_listed(gradebook: Gradebook, name: str) -> None:
    if all(assignment.name != name for assignment in gradebook.assignments):
        raise CannotStart(
            f"{name} is not in the gradebook, and this course does not add assignments by itself. "
            f"Run {command('nbgrader db assignment add', name)}."
        )


def _publish(draft: Path, release: Path, commit: Callable[[], None]) -> None:
    earlier = draft.with_name("old")
    if release.exists():
        shutil.copytree(release, earlier, symlinks=True)
    _replace(release, draft)
    try:
        commit()
    except BaseException:
        if earlier.exists():
            _replace(release, earlier)
        else:
            remove_folder(release)
        raise


def _replace(folder: Path, content: Path) -> None:
    with replacing_folder(folder) as new:
        shutil.copytree(content, new, symlinks=True, dirs_exist_ok=True)


def recorded_assignment(course: Course, name: str) -> Assignment:
    """As it was last built. This changes nothing."""
    refuse_if_marks_are_lost(course, name)
    if not has_gradebook(course):
        raise NotBuilt(name)
    with course.gradebook() as gradebook:
        return load_assignment(course, gradebook, name)


def built_assignment(course: Course, name: str) -> Assignment:
    """Built first if need be, as in a fresh clone, unless that could change marks already given."""
    copy_shared_files(course, name)
    try:
        assignment = recorded_assignment(course, name)
        assignment.require_solutions_as_built()
        return assignment
    except NotBuilt:
        pass
    except ReleaseLost:
        if course.names_in(course.autograded("\0", name)):
            raise
    build(course, name)
    return recorded_assignment(course, name)


def refresh(course: Course, name: str, fresh: Path) -> Built | None:
    """Builds into `fresh`, and updates a stale release. None if that was up to date."""
    copy_shared_files(course, name)
    generate(course, name, fresh)
    release = course.release(name)
    had, wanted = files_under(release), files_under(fresh)
    if had and (lacking := sorted(path.as_posix() for path in wanted - had)):
        raise CannotStart(
            f"{course.show(release)} lacks {', '.join(lacking[:5])}, which may have been taken out "
            "on purpose, so nothing was written. If students should have it, run "
            f"{command('autograder build', name)} first. If not, move it out of the source."
        )
    added = {path.as_posix(): (release / path).read_bytes() for path in had - wanted}
    if len(list(stale_files(course, name, fresh))) == len(added):
        return None
    built = build(course, name)
    write_files(release, added)
    return built
