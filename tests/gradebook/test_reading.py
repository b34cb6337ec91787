"""Reading changes nothing, every total agrees, and marking outlives the gradebook."""

import re
import shutil

import pytest
from courses import SmallCourse, cell_of, found, problem_set, snapshot
from downloads import called, grade, standing

from autograder.cli import export, feedback, report
from autograder.errors import CannotStart

POLICY = "c.Autograder.late = {'ps1': {'due': '2026-09-14 17:00 UTC', 'percent_per_day': 10}}"


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()
    course.submit("ann", course.work(why="Because.", scale_answer="scale = abs"))
    course.submit("ann", b"2026-09-15 09:00:00 UTC", "timestamp.txt")
    grade(course)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return SmallCourse.at(shutil.copytree(graded.root, tmp_path / "course"))


def readers(course):
    return [(export.run, course.root.parent / "grades.csv"), (report.run,), (feedback.run,)]


def test_reading_writes_only_what_it_was_asked_for(course):
    course.configure(POLICY)
    course.write_source(problem_set()[:5])
    before = snapshot(course.root)
    for command, *arguments in readers(course):
        called(command, course, *arguments)
    after = snapshot(course.root).items()
    assert {p: c for p, c in after if not {"feedback", "reports"} & set(p.parts)} == before

    shutil.rmtree(course.root / "release")
    for command, *arguments in readers(course):
        with pytest.raises(CannotStart, match="release/ps1 is missing"):
            called(command, course, *arguments)
    assert not (course.root / "release").exists()


def test_extra_credit_and_a_penalty_give_one_total_everywhere(course):
    course.configure(POLICY)
    course.mark("ann", "why", 0)
    course.mark("ann", "why_prompt", None, extra_credit=1)
    called(report.run, course)
    called(feedback.run, course)
    row = course.grades()["ann"]
    assert row["score"] == "3.6" and sum(map(float, list(row.values())[4:])) == 4
    assert "3.6 of 10, with 0.4 off" in (course.root / "reports/ps1.html").read_text("utf-8")
    page = course.page("ann").read_text("utf-8")
    assert "3.6 / 10" in page and "Extra credit" in page


def test_markers_see_a_mended_scheme_with_nothing_run_again(course):
    cells = problem_set()
    cells[-2].source = cells[-2].source.replace("SCHEME-TEXT", "BETTER-SCHEME")
    course.write_source(cells)
    course.autograder("build")
    assert "Ran 0 submissions" in grade(course)[1]
    assert "BETTER-SCHEME" in cell_of(course.autograded("ann"), "why_prompt").source


@pytest.mark.parametrize("loss", ["emptied", "deleted", "remade"])
def test_a_lost_gradebook_stops_everything_and_its_backup_has_the_marking(course, loss):
    course.mark("ann", "why", 2)
    course.grades()
    path = course.root / "gradebook.db"
    path.write_bytes(b"") if loss == "emptied" else path.unlink()
    if loss == "remade":
        assert course.nbgrader("generate_assignment", "ps1", "--force").returncode == 0
    course.autograder("build", status=2)
    with pytest.raises(CannotStart, match="gradebook is missing") as refusal:
        grade(course)
    shutil.copy(course.root / re.search(r"Copy (\S+)", str(refusal.value))[1], path)
    assert standing(course) == {"ann": (5, "graded")}


def test_only_the_last_few_backups_are_kept(course):
    for score in range(12):
        course.mark("ann", "why", score / 4)
        standing(course)
    assert len(found(".autograder/backups/*", course.root)) == 10
