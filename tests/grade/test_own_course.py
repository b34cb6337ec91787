"""Ways of writing an assignment that work under plain nbgrader, and so must work here."""

import json
import shutil

import nbformat
import pytest
from courses import (
    SmallCourse,
    answer,
    code,
    given,
    hidden,
    marked_by,
    problem_set,
    prose,
    solved,
    written,
)
from downloads import grade, results, scoring, standing

SQUARE = answer("work", solved("square(x)", "return x * x"))
RIGHT, WRONG = ({"work": f"def square(x):\n    return x {sign} x"} for sign in "*+")
READS_ITSELF = "assert 'return x * x' in text and 'not even this' not in text"
KERNELS = pytest.mark.parametrize("config", ["", "c.Autograder.warm_kernels = False"])


def grade_right_and_wrong(course):
    course.submit("right", course.work(RIGHT))
    course.submit("wrong", course.work(WRONG))
    return grade(course)[1]


@pytest.fixture(scope="module")
def two_parts(tmp_path_factory):
    saves = given("save", "from pathlib import Path\nPath('nine.txt').write_text(str(square(3)))")
    folder = given("folder", "Path('figs').mkdir(exist_ok=True)")
    first = [SQUARE, marked_by("one", "assert square(2) == 4", 1), saves, folder]
    second = [
        marked_by("reads", "open('figs/a', 'w')\nassert open('nine.txt').read() == '9'", 2),
        given("rerun", "%run ps1.ipynb"),
        answer("more", solved("fourth(x)", "return square(square(x))")),
        marked_by("runs", "assert fourth(3) == 81", 4),
    ]
    course = SmallCourse(tmp_path_factory.mktemp("parts"), first, build=False)
    course.write_source(second, "ps1b")
    course.autograder("build")
    course.second = nbformat.read(course.root / "release/ps1/ps1b.ipynb", 4)
    course.second.cells[2].source = "def fourth(x):\n    return square(x) ** 2"
    return course


def test_a_later_notebook_finds_the_earlier_one_and_the_files_that_it_wrote(two_parts):
    for student in ("right", "wrong"):
        two_parts.submit(student, two_parts.second, "ps1b.ipynb")
    grade_right_and_wrong(two_parts)
    assert (standing(two_parts)["right"], standing(two_parts)["wrong"]) == (
        (7, "graded"),
        (1, "graded"),
    )
    assert "ps1: sound" in two_parts.autograder("check")


def test_parts_that_were_uploaded_apart_wait_for_a_person(two_parts):
    files = {
        "7-1 - Ann Axis - Sep 14, 2026 905 PM/ps1b.ipynb": json.dumps(two_parts.second),
        "7-1 - Ann Axis - Sep 14, 2026 906 PM/ps1.ipynb": json.dumps(two_parts.work(RIGHT)),
    }
    assert "among the earlier ones in submitted/7/.ps1.earlier/" in grade(two_parts, files)[1]
    assert standing(two_parts)["7"] == (1, "needs-manual")


@KERNELS
def test_scripts_store_reading_the_notebook_and_the_instructors_skip_tag_work(tmp_path, config):
    skipped = given("slow", "del square")
    skipped.metadata.tags = ["skip-execution"]
    tests = [
        marked_by("script", "said = !./nine\nassert said == [str(square(3))]", 1),
        marked_by("itself", hidden("text = open('ps1.ipynb').read()", READS_ITSELF), 4),
        marked_by("store", "z = square(3)\n%store z\ndel z\n%store -r z\nassert z == 9", 2),
    ]
    course = SmallCourse(tmp_path, [SQUARE, skipped, *tests], config)
    (course.source / "nine").write_text("#!/bin/sh\necho 9\n")
    (course.source / "nine").chmod(0o755)
    grade_right_and_wrong(course)
    assert standing(course) == {"right": (7, "graded"), "wrong": (0, "graded")}


@KERNELS
def test_a_test_that_only_complains_on_stderr_sends_that_mark_to_a_person(tmp_path, config):
    tests = [
        marked_by("always", "import sys\nprint('testing', file=sys.stderr)", 1),
        marked_by("warns", "import warnings\nif square(3) != 9:\n    warnings.warn('hm')", 2),
        marked_by("logs", "import logging\nif square(3) != 9:\n    logging.error('no')", 4),
    ]
    course = SmallCourse(tmp_path, [SQUARE, *tests], config)
    noisy = "import sys\ndef square(x):\n    print(x, file=sys.stderr)\n    return x * x"
    course.submit("noisy", course.work({"work": noisy}))
    assert "wrong: [logs] It passed, but the test wrote to stderr" in grade_right_and_wrong(course)
    assert standing(course) == {
        "noisy": (7, "graded"),
        "right": (7, "graded"),
        "wrong": (7, "needs-manual"),
    }


def test_a_test_that_the_solution_fails_alike_is_no_ones_final_zero(tmp_path):
    test = marked_by("typo", "assert square(3) == 9\nassert sqare(4) == 16", 1)
    guarded = "try:\n    mark = int(open('gone').read())\nexcept OSError:\n    mark = 0\nmark"
    course = SmallCourse(tmp_path, [SQUARE, test])
    assert "right: [typo] Your own solution fails in the same way" in grade_right_and_wrong(course)
    assert standing(course) == {"right": (0, "needs-manual"), "wrong": (0, "graded")}
    course.write_source([SQUARE, marked_by("typo", guarded, 1)])
    course.autograder("build")
    grade(course)
    assert set(standing(course).values()) == {(0, "needs-manual")}


def test_a_lookalike_from_the_same_course_is_held_or_passed_over(tmp_path):
    header = [prose(f"Rule {number} of this course.") for number in range(5)]

    def week(ask, test):
        return [
            *header,
            prose(ask),
            answer("work", test[7:].replace("==", "=")),
            marked_by("q", test, 1),
        ]

    course = SmallCourse(tmp_path, week("Set a to one.", "assert a == 1"), build=False)
    other = SmallCourse.at(tmp_path)
    other.source = tmp_path / "source" / "ps2"
    other.source.mkdir()
    other.write_source(week("Set a to two.", "assert a == 2"), "ps2")
    course.autograder("build")
    theirs = nbformat.read(tmp_path / "release/ps2/ps2.ipynb", 4)
    theirs.cells[6].source = "a = 2"
    course.submit("mixed-up", theirs)
    course.submit("wrong", course.work({"work": "a = 2"}))
    course.submit("both", theirs, "a.ipynb")
    course.submit("both", course.work({"work": "a = 3"}), "b.ipynb")
    said = grade(course)[1]
    assert "mixed-up: Its notebook is not this assignment, and looks like ps2." in said
    assert "both: Graded b.ipynb" in said
    assert standing(course) == {
        "both": (0, "graded"),
        "mixed-up": (None, "held"),
        "wrong": (0, "graded"),
    }


def test_a_copy_kept_of_the_assignment_does_not_claim_work_on_the_old_wording(course):
    files = {"ann.ipynb": scoring(course, 1)}
    shutil.copytree(course.source, course.source.with_name("ps1-old"))
    cells = problem_set()
    cells[2].source = "Write a function that doubles a number."
    course.write_source(cells)
    course.autograder("build")
    grade(course, files)
    assert results(course)["ann"].score == 1


def test_an_answer_for_a_marker_in_the_wrong_cell_is_read(tmp_path):
    drawing = answer("drawing", "draw()")
    drawing.metadata.nbgrader |= {"grade": True, "points": 1}
    cells = [written("why", "Because.", 2), prose("Next."), SQUARE, marked_by("t", "pass", 4)]
    course = SmallCourse(tmp_path, [*cells, drawing, prose("The end.")])
    for student, (at, cell) in {
        "comment": (3, code("# Because big misses matter")),
        "below": (6, code("draw(1)")),
        "scratch": (3, code("square(2)")),
    }.items():
        notebook = course.work(RIGHT)
        notebook.cells.insert(at, cell)
        course.submit(student, notebook)
    grade(course)
    waiting = {
        s: [q.name for q in r.questions if q.needs_manual] for s, r in results(course).items()
    }
    assert waiting == {"comment": ["why"], "below": ["drawing"], "scratch": []}


def test_repairs_leave_alone_what_runs_as_it_stands(tmp_path):
    cells = [
        given("imports", "import random"),
        code("random.seed(0)"),
        answer("first", "a = random.random()"),
        marked_by("any", "assert 0 < a < 1", 1),
        answer("second", "random.seed(0)\nb = random.random()"),
        marked_by("seeded", "assert round(b, 4) == 0.8444", 2),
    ]
    course = SmallCourse(tmp_path, cells)
    answers = {"first": cells[2].source, "second": cells[4].source}
    own_seed, indented = course.work(answers), course.work(answers, first="def f():\n    return .5")
    del own_seed.cells[1]
    indented.cells.insert(3, code("    a = f()"))
    course.submit("own-seed", own_seed)
    course.submit("indented", indented)
    grade(course)
    assert set(standing(course).values()) == {(3, "graded")}


def test_files_that_an_lms_has_numbered_go_by_their_own_names(course):
    needs_them = (
        "from helpers import POWER\ndef root(x):\n    return x ** float(open('mine.txt').read())"
    )
    course.submit("ann", course.work(root_answer=needs_them))
    course.submit("ann", b"POWER = 2", "helpers-1.py")
    course.submit("ann", b"0.5", "mine (2).txt")
    assert "Used helpers-1.py as helpers.py" in grade(course)[1]
    assert standing(course) == {"ann": (7, "graded")}
