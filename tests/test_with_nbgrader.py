"""We agree with nbgrader, and in our course its own commands go through our code."""

import shutil
from pathlib import Path

import accidents
import nbgrader
from courses import RIGHT, ROOT, SmallCourse

EXAMPLE = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"


def marks(course, assignment):
    with course.gradebook() as gradebook:
        return {
            (submission.student_id, notebook.name, grade.name): (
                grade.auto_score,
                grade.needs_manual_grade,
            )
            for submission in gradebook.assignment_submissions(assignment)
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


def example_course(root):
    for name in ("source", "submitted"):
        shutil.copytree(EXAMPLE / name, root / name)
    shutil.copy(EXAMPLE / "autotests.yml", root)
    course = SmallCourse.at(root)
    course.configure("")
    return course


def test_marks_equal_nbgraders_on_its_example_course(tmp_path):
    theirs, ours = example_course(tmp_path / "theirs"), example_course(tmp_path / "ours")
    assert theirs.nbgrader("generate_assignment", "ps1").returncode == 0
    assert theirs.nbgrader("autograde", "ps1").returncode == 0
    ours.autograder("grade", "ps1")
    assert marks(ours, "ps1") == marks(theirs, "ps1") != {}


def test_generated_tests_run(tmp_path):
    course = example_course(tmp_path)
    course.autograder("build", "ps1_autotest")
    for student, step in (("right", "source"), ("blank", "release")):
        shutil.copytree(
            tmp_path / step / "ps1_autotest", tmp_path / "submitted" / student / "ps1_autotest"
        )
    course.autograder("grade", "ps1_autotest")
    scores = marks(course, "ps1_autotest")
    assert scores["right", "problem1", "correct_squares"] == (1, False)
    assert scores["blank", "problem1", "correct_squares"] == (0, False)


def test_plain_nbgrader_gives_our_marks_confinement_and_feedback(new_course):
    course = new_course((ROOT / "nbgrader_config.py").read_text())
    merged = course.work(
        double_answer="import sys\ndef double(x):\n    print(file=sys.stderr)\n    return 2 * x"
    )
    accidents.merged_into_next(merged.cells, 6)
    course.submit("merged", merged)
    prying = f"open({str(course.source / 'ps1.ipynb')!r})\n{RIGHT['root_answer']}"
    course.submit("prying", course.work(root_answer=prying))
    course.submit("stranger", course.work() | {"cells": []})

    result = course.nbgrader("autograde", "ps1")

    assert "stranger is held" in result.output
    by_nbgrader = marks(course, "ps1")
    assert {name: row["score"] for name, row in course.grades().items()} == {
        "merged": "7",
        "prying": "5",
        "stranger": "",
    }
    assert course.nbgrader("generate_feedback", "ps1").returncode == 0
    page = course.page("prying").read_bytes()
    course.autograder("grade", "ps1", "--force", status=1)
    course.autograder("feedback", "ps1", status=1)
    assert marks(course, "ps1") == by_nbgrader
    assert course.page("prying").read_bytes() == page
