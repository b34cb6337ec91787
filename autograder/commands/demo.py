import itertools
from contextlib import closing, redirect_stdout
from io import StringIO
from pathlib import Path

from ..course.build import built_assignment
from ..course.bundle import copy_course
from ..course.folder import Course
from ..execute.box import why_unconfinable
from ..execute.kernels import Kernels
from . import build, export, feedback, grade, sample_class
from .terminal import say

_UNIT = "01-correlation"


def run(directory: Path | None) -> int:
    names = itertools.chain(["demo"], (f"demo-{number}" for number in itertools.count(2)))
    directory = directory or next(Path(name) for name in names if not Path(name).exists())
    copy_course(directory)
    folder = directory.resolve()
    with closing(Kernels()) as kernels:
        kernels.warm_up(folder / "source" / _UNIT)
        with redirect_stdout(StringIO()):
            build.run(folder, None)
        course = Course.load(folder)
        sample_class.hand_in(course, built_assignment(course, _UNIT))
        # The invented students run only the course's own code, so any machine will do.
        status = grade.run(
            folder, _UNIT, kernels, unconfined=bool(why_unconfinable()), advise=False
        )
    with redirect_stdout(StringIO()):
        status |= feedback.run(folder, _UNIT) | export.run(folder, _UNIT, folder / "grades.csv")
    page = course.feedback(sample_class.STUDENTS[1], _UNIT).relative_to(folder) / f"{_UNIT}.html"
    say(
        "",
        "The students are invented; their notebooks were really run. Open:",
        f"  a feedback page   {directory / page}",
        f"  the grades        {directory / 'grades.csv'}",
        f"  a lesson          {directory / 'notebooks' / _UNIT}.ipynb",
        f"  the assignment    {directory / 'release' / _UNIT / _UNIT}.ipynb",
        "Next: `autograder init DIR` makes a copy of the course for your own class.",
    )
    return status
