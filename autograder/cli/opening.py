"""The start that the commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from ..course.assignment import Assignment
from ..course.folder import Course
from ..errors import CannotStart
from ..gradebook.backup import back_up_marking
from ..gradebook.records import Records
from ..release.build import recorded_assignment
from ..results import Standing
from ..words import command
from .terminal import printable


def open_course(folder: Path) -> Course:
    course = Course.load(folder)
    for message in course.unknown_settings:
        print(printable(f"In nbgrader_config.py, {message}"), file=sys.stderr)
    return course


@contextmanager
def reading(folder: Path, name: str) -> Iterator[tuple[Course, Records, Assignment]]:
    """An assignment as it was last built and graded. Nothing is built or copied for it."""
    course = open_course(folder)
    name = course.find_assignment(name)
    with course.locked(only_reading=True):
        assignment = recorded_assignment(course, name)
        with course.gradebook() as gradebook:
            records = Records(gradebook, name)
            back_up(course, records)
            yield course, records, assignment


def back_up(course: Course, records: Records) -> None:
    try:
        back_up_marking(course, records)
    except (OSError, DatabaseError) as error:
        print(printable(f"The manual marks could not be backed up ({error})."), file=sys.stderr)


def read_standing(folder: Path, name: str) -> Standing:
    with reading(folder, name) as opened:
        return require_submissions(Standing(*opened))


def require_submissions(standing: Standing) -> Standing:
    course, name = standing.course, standing.assignment.name
    if all(result.status == "missing" for result in standing.results):
        raise CannotStart(
            f"There are no submissions for {name}. Run "
            f"{command('autograder grade', name, 'DOWNLOAD')}, "
            f"or put the work in {course.show(course.submitted('STUDENT', name))}/ and grade."
        )
    return standing
