"""The start that the commands after `grade` share."""

from pathlib import Path

from ..course.assignment import Assignment
from ..course.build import built_assignment
from ..course.folder import Course
from ..errors import CannotStart
from ..record.results import Result, read_results


def load_results(folder: Path, name: str) -> tuple[Course, Assignment, list[Result]]:
    course = Course.load(folder)
    name = course.find_assignment(name)
    with course.locked():
        assignment = built_assignment(course, name)
        with course.gradebook() as gradebook:
            results = list(read_results(course, gradebook, assignment))
    if all(result.status == "missing" for result in results):
        place = course.show(course.submitted("STUDENT", name))
        raise CannotStart(
            f"There are no submissions for {name}. "
            f"Put the work in {place}/ and run `autograder grade {name}`."
        )
    return course, assignment, results
