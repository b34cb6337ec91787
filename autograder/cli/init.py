from pathlib import Path

from ..course.starter import copy_course
from .terminal import say


def run(destination: Path) -> int:
    copy_course(destination)
    say(
        f"Your copy of the course is in {destination}.",
        "  notebooks/  the lessons",
        "  source/     the assignments, with solutions: keep this folder private",
        "Next: change to that folder and run `autograder build` to make the student versions.",
    )
    return 0
