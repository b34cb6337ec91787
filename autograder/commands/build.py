from pathlib import Path

from ..course.build import build
from ..course.folder import Course
from .terminal import count, progress, say


def run(folder: Path, name: str | None, yes: bool = False) -> int:
    course = Course.load(folder)
    names = [course.find_assignment(name)] if name else course.assignments()
    with course.locked():
        for assignment in progress(names, len(names), "Building"):
            build(course, assignment)
    say(f"Built {count(len(names), 'assignment')}:")
    say(*(f"  {course.show(course.release(assignment))}" for assignment in names))
    example = names[0] if len(names) == 1 else "ASSIGNMENT"
    inbox = course.show(course.submitted("STUDENT", example))
    say(f"Next: hand that out, put the work in {inbox}/ and run `autograder grade {example}`.")
    return 0
