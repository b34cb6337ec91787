"""The start that the commands after `grade` share."""

from pathlib import Path

from ..course.assignment import Assignment
from ..course.folder import Course
from ..errors import CannotStart
from ..release.build import built_assignment
from ..results import Result, read_results
from ..words import command


def load_results(folder: Path, name: str) -> tuple[Course, Assignment, list[Result]]:
    course, assignment = open_assignment(folder, name)
    return course, assignment, standing(course, assignment)


def open_assignment(folder: Path, name: str) -> tuple[Course, Assignment]:
    course = Course.load(folder)
    name = course.find_assignment(name)
    with course.locked():
        return course, built_assignment(course, name)


def standing(course: Course, assignment: Assignment) -> list[Result]:
    with course.locked(), course.gradebook() as gradebook:
        results = list(read_results(course, gradebook, assignment))
    if all(result.status == "missing" for result in results):
        place = course.show(course.submitted("STUDENT", assignment.name))
        raise CannotStart(
            f"There are no submissions for {assignment.name}. Run "
            f"{command('autograder grade', assignment.name, 'DOWNLOAD')}, "
            f"or put the work in {place}/ and grade."
        )
    return results
