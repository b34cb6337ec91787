"""Invented LMS downloads, and the commands that read them, run in this process for speed."""

import atexit
import json
import zipfile
from contextlib import redirect_stdout
from functools import cache
from io import StringIO

from autograder.cli import grade as grade_command
from autograder.cli.opening import read_standing
from autograder.course.imports import imported_in
from autograder.kernel.kernels import Kernels

WRONG = "raise ValueError"


def scoring(course, score, **answers):
    """A notebook of the small course that earns this score, from 0 to 7."""
    bits = {"double_answer": 1, "root_answer": 2, "scale_answer": 4}
    wrong = {name: WRONG for name, bit in bits.items() if not score & bit}
    return json.dumps(course.work(**wrong | answers))


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def called(command, course, *arguments, **options):
    """The exit status of a command's `run`, and what it said."""
    with redirect_stdout(StringIO()) as said:
        status = command(course.root, "ps1", *arguments, **options)
    return status, said.getvalue()


def grade(course, files=None, **options):
    if files is not None:
        options["download"] = zipped(course.root / "download.zip", files)
    is_cold = "warm_kernels" in (course.root / "nbgrader_config.py").read_text()
    kernels = _kernels(tuple(imported_in(course.source)), is_cold)
    return called(grade_command.run, course, kernels, grade_command.Options(**options))


@cache
def _kernels(modules, is_cold):
    """Courses that import the same share a warm process, which no notebook can change."""
    atexit.register((kernels := Kernels()).close)
    return kernels


def results(course):
    return {result.student: result for result in read_standing(course.root, "ps1").results}


def scores(course):
    return {student: result.score for student, result in results(course).items()}


def standing(course):
    return {student: (result.score, result.status) for student, result in results(course).items()}


def graded(course, status=0, **options):
    """What `grade` says, having ended with this status."""
    ended_with, said = grade(course, **options)
    assert ended_with == status, said
    return said
