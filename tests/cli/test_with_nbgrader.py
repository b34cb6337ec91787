"""We agree with nbgrader, and in our course its own commands go through our code."""

import json
import shutil
from pathlib import Path

import accidents
import nbgrader
from courses import RIGHT, ROOT, SmallCourse, snapshot, written
from nbgrader.apps.api import NbGraderAPI

from autograder.course.folder import Course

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


def formgrader(course):
    loaded = Course.load(course.root)
    return NbGraderAPI(loaded.directory, config=loaded.config)


def test_the_autograde_button_takes_what_grade_takes_and_deletes_nothing(new_course):
    course = new_course((ROOT / "nbgrader_config.py").read_text())
    path = course.submit("ann", json.dumps(course.work()).encode("utf-8-sig"), "mine.ipynb.txt")
    reply = formgrader(course).autograde("ps1", "ann")
    assert reply["success"] and "Graded mine.ipynb.txt as ps1.ipynb" in reply["log"]
    before = snapshot(course.root / "autograded")
    path.write_text("{cut")
    reply = formgrader(course).autograde("ps1", "ann")
    assert not reply["success"] and "cut short" in reply["error"]
    assert "Traceback" not in str(reply) and snapshot(course.root / "autograded") == before


def test_a_course_that_names_the_grade_preprocessor_gets_our_marks(new_course):
    course = new_course(
        "c.Autograde.sanitize_preprocessors = ['autograder.hooks.Grade']\n"
        "c.Autograde.autograde_preprocessors = []"
    )
    course.submit("ann", course.work(root_answer=f"import absent\n{RIGHT['root_answer']}"))
    assert course.nbgrader("autograde", "ps1").returncode == 0
    assert course.grades()["ann"]["score"] == "7"


def test_release_feedback_sends_the_current_mark(new_course, tmp_path):
    course = new_course(
        f"{(ROOT / 'nbgrader_config.py').read_text()}c.Exchange.root = {str(tmp_path)!r}"
    )
    course.submit("ann", course.work(why="Because."))
    course.autograder("grade", "ps1")
    course.autograder("feedback", "ps1")
    course.mark("ann", "why", 2.5)
    assert formgrader(course).release_feedback("ps1")["success"]
    (page,) = tmp_path.glob("*/feedback/*.html")
    assert "9.5 / 10" in page.read_text(encoding="utf-8")


def test_written_work_that_plain_nbgrader_has_run_is_waiting_and_not_held(tmp_path):
    course = SmallCourse(tmp_path, [written("why", "Because.", 1)])
    course.submit("ann", course.work({"why": "Drag."}))
    assert course.nbgrader("autograde", "ps1").returncode == 0
    assert course.grades()["ann"]["status"] == "needs-manual"
