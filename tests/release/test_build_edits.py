"""Changing an assignment after work has been graded and marked by hand."""

import shutil

import pytest
from courses import RIGHT, answer, marked_by, problem_set, prose, solved, task, written
from downloads import graded
from nbgrader.api import Gradebook

from autograder.course.folder import Course
from autograder.release.build import WouldDropMarks, build


@pytest.fixture(scope="module")
def marked(new_course):
    course = new_course()
    course.submit("ada", course.work(why="Squares punish large misses."))
    course.submit("bob", course.work(root_answer="def root(x):\n    return x / 2"))
    graded(course)
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade("why", "ps1", "ps1", "ada")
        grade.manual_score, grade.needs_manual_grade = 2.5, False
        gradebook.find_comment("why", "ps1", "ps1", "ada").manual_comment = "Well put."
        gradebook.db.commit()
    return course.root


@pytest.fixture
def course(marked, new_course):
    course = new_course()
    shutil.rmtree(course.root)
    shutil.copytree(marked, course.root)
    return course


def without(*ids):
    return [c for c in problem_set() if c.metadata.get("nbgrader", {}).get("grade_id") not in ids]


def marking(path):
    with Gradebook(f"sqlite:///{path}") as gradebook:
        grade = gradebook.find_grade("why", "ps1", "ps1", "ada")
        comment = gradebook.find_comment("why", "ps1", "ps1", "ada").manual_comment
        return grade.manual_score, comment, grade.needs_manual_grade


def rebuild(course):
    return build(Course.load(course.root), "ps1")


def test_marks_follow_the_new_version_and_manual_work_stays(course):
    cells = without("scale_answer", "scale")
    cells[4].metadata.nbgrader.points = 10
    cells[7].source = "assert root(4) == 2"
    cells[8:9] = [
        prose("Now cube it."),
        answer("cube_answer", solved("cube(x)", "return x**3")),
        marked_by("cube", "assert cube(2) == 8", 20),
    ]
    course.write_source(cells)
    output = course.autograder("build")
    assert "Added: cube, cube_answer" in output and "Removed: scale, scale_answer" in output
    answers = {name: text for name, text in RIGHT.items() if name != "scale_answer"}
    course.submit("cy", course.work(answers, cube_answer="def cube(x):\n    return x * x * x"))
    graded(course)
    grades = course.grades()
    assert {who: float(row["score"]) for who, row in grades.items()} == {
        "ada": 14.5,
        "bob": 12,
        "cy": 32,
    }
    assert {float(row["max_score"]) for row in grades.values()} == {35}
    assert grades["ada"]["status"] == grades["cy"]["status"] == "graded"
    (backup,) = course.root.glob("gradebook.db.*.backup")
    assert marking(course.root / "gradebook.db") == marking(backup) == (2.5, "Well put.", False)
    with Gradebook(f"sqlite:///{backup}") as gradebook:
        assert gradebook.find_submission("ps1", "ada").score == 9.5
    with course.gradebook() as gradebook:
        assert gradebook.find_submission("ps1", "ada").score == 14.5


def test_manual_marks_are_dropped_only_on_a_yes(course):
    course.write_source(without("why"))
    for reply in ("n\n", ""):
        assert "why (1 student)" in course.autograder("build", input=reply, status=1)
        assert marking(course.root / "gradebook.db")[0] == 2.5
        assert "YOUR ANSWER HERE" in str(course.work())
    course.autograder("build", input="y\n")
    assert "YOUR ANSWER HERE" not in str(course.work())
    (backup,) = course.root.glob("gradebook.db.*.backup")
    assert marking(backup)[:2] == (2.5, "Well put.")
    with course.gradebook() as gradebook:
        assert gradebook.find_submission("ps1", "ada").score == 7


def test_grading_never_drops_manual_marks_by_building(course):
    course.write_source(without("why"))
    shutil.rmtree(course.root / "release")
    assert "Put it back" in course.autograder("grade", "ps1", status=2)
    assert marking(course.root / "gradebook.db")[0] == 2.5
    assert "Removed: why" in course.autograder("build", "ps1", "--yes")


def test_an_unchanged_assignment_makes_no_backup(course):
    assert rebuild(course).backup is None


def test_a_mark_above_the_new_points_waits_for_a_person(course):
    course.write_source([*without("why"), written("why", "MODEL-ANSWER", 2)])
    assert rebuild(course).changes.reweighted == {"why"}
    assert marking(course.root / "gradebook.db") == (2.5, "Well put.", True)


def test_marks_follow_a_cell_that_changes_type(course):
    course.write_source([*without("why"), task("why", "Explain below.", 3)])
    rebuild(course)
    assert marking(course.root / "gradebook.db") == (2.5, "Well put.", False)


def test_a_notebook_can_be_added_and_removed_but_not_with_its_marks(course):
    course.write_source([answer("a", "x = 1"), marked_by("t", "assert x == 1", 5)], name="extra")
    assert rebuild(course).changes.added == {"extra/a", "extra/t"}
    graded(course)
    (course.source / "ps1.ipynb").rename(course.root / "aside.ipynb")
    with pytest.raises(WouldDropMarks, match="ps1/why"):
        rebuild(course)
    (course.root / "aside.ipynb").rename(course.source / "ps1.ipynb")
    (course.source / "extra.ipynb").unlink()
    assert rebuild(course).changes.removed == {"extra/a", "extra/t"}
    with course.gradebook() as gradebook:
        submission = gradebook.find_submission("ps1", "ada")
        assert (submission.score, submission.max_score, len(submission.notebooks)) == (9.5, 10, 1)
