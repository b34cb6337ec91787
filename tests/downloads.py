"""Invented LMS downloads, and the commands that read them, run in this process for speed."""

import json
import zipfile
from contextlib import closing, redirect_stdout
from io import StringIO

from autograder.cli import grade as grade_command
from autograder.cli.opening import read_standing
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
    with closing(Kernels()) as kernels:
        return called(grade_command.run, course, kernels, grade_command.Options(**options))


def results(course):
    return {result.student: result for result in read_standing(course.root, "ps1").results}


def scores(course):
    return {student: result.score for student, result in results(course).items()}


def standing(course):
    return {student: (result.score, result.status) for student, result in results(course).items()}
