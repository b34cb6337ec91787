"""One course with a slip in each assignment, checked once."""

import json
import re
import shutil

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
    snapshot,
    solved,
)
from nbformat import v4

DOUBLE = answer("double_answer", solved("double(x)", "return x + x"))
TEST = marked_by("double", hidden("assert double(2) == 4, 'not four'", "assert double(3) == 6"), 1)
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}


def entry(kind, body, question="double", **keys):
    lines = [f"[[{kind}]]", f"question = '{question}'", f"code = '''def double(x): {body}'''"]
    return "\n".join([*lines, *(f"{key} = '{text}'" for key, text in keys.items()), ""])


def write(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({**v4.new_notebook(metadata=KERNEL), "cells": cells}))


def ran(source, printed):
    return v4.new_code_cell(
        source, execution_count=1, outputs=[v4.new_output("stream", text=printed)]
    )


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    config = "c.Autograder.independent_questions = True"
    course = SmallCourse(tmp_path_factory.mktemp("slips") / "course", config=config, build=False)
    shutil.rmtree(course.source)
    assignments = {
        "cells": [
            code("%matplotlib_inlin"),
            given("load", "rows = open('gone.csv').read()"),
            code("len(rows)"),
            v4.new_code_cell("1 / 0", metadata={"tags": ["raises-exception"]}),
            DOUBLE,
            marked_by("wrong_test", "assert double(2) == 5", 1),
            marked_by("partial", "double(1)", 3),
        ],
        "tests": [
            DOUBLE,
            TEST,
            marked_by("free", "assert callable(double)", 1),
            answer("quad_answer", solved("quad(x)", "return double(double(x))")),
            marked_by("quad", hidden("assert quad(1) == 4", "SECRET = 1"), 1),
            given("needs_hidden", "SECRET"),
            answer("half_answer", solved("half(x)", "y = x") + "\n    return x / 2"),
            marked_by("half", "assert half(4) == 2", 1),
            given("state", "THIRD = double(1) + 1"),
            answer("third_answer", solved("third(x)", "return x / 3")),
            marked_by("third", "assert third(THIRD) == 1", 1),
        ],
        "stale": [
            prose("There are **9 points**, and a table of 100 points."),
            v4.new_code_cell("n = 1", metadata={"tags": ["raises-exception"]}),
            given("gap", "print('r =', 1e999 - 1e999)"),
            DOUBLE,
            TEST,
        ],
        "ids": [DOUBLE, TEST, TEST | {"id": "other"}],
        "jupyter_ids": [code("1") | {"id": "same"}, code("1 / 0") | {"id": "same"}],
    }
    for name, cells in assignments.items():
        write(course.root / "source" / name / f"{name}.ipynb", cells)
    (course.root / "source/tests/answers.toml").write_text(
        entry("wrong", "return 2 * x")
        + entry("wrong", "return x", says="the factor is missing")
        + entry("right", "return x * x")
        + entry("right", "return 2 * x", question="dooble")
        + "[[wrong]]\nquestion = 'third'\ncode = 'def third(x): return 1'"
    )
    (course.root / "source/jupyter_ids/answers.toml").write_text(entry("wrong", "0", say="x"))
    lesson = [ran("print(2)", "3\n"), code("%no_such_magic"), code("open('lost.csv')")]
    lesson.append(v4.new_code_cell("n = 1", metadata={"tags": ["raises-exception"]}))
    write(course.root / "notebooks" / "intro.ipynb", lesson)
    write(course.root / "release" / "withdrawn" / "withdrawn.ipynb", [])
    before = snapshot(course.root)
    output = course.autograder("check", status=1)
    assert snapshot(course.root) == before
    return re.findall(r"(?m)^(\S.*)\n((?:  .*\n)*?  Cure: .*)", output)


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("source/cells/cells.ipynb, cell 1 (%matplotlib_inlin)", "UsageError.*Correct the magic"),
        ("source/cells/cells.ipynb, cell 2 (load)", "gone.csv.*put the missing file back"),
        ("source/cells/cells.ipynb, cell 6 (wrong_test)", "solution earns 0 of 1"),
        ("source/cells/cells.ipynb, cell 7 (partial)", "solution earns 2 of 3"),
        ("source/tests/tests.ipynb, cell 3 (free)", "untouched release earns marks"),
        ("source/tests/tests.ipynb, cell 6 (needs_hidden)", "do not have the hidden tests"),
        ("source/tests/tests.ipynb, cell 7 (half_answer)", "only deletes the placeholder"),
        ("source/tests/tests.ipynb, cell 2 (double)", r"wrong\]\] 1 for double.*earns full marks"),
        ("source/tests/tests.ipynb, cell 2 (double)", "the factor is missing.*told:.*not four"),
        ("source/tests/tests.ipynb, cell 2 (double)", "A right answer.*loses marks"),
        ("source/tests/tests.ipynb, cell 5 (quad)", "wrong answer to another question"),
        # Left out of a short run, `state` would make this wrong answer seem to be caught.
        ("source/tests/tests.ipynb, cell 11 (third)", "earns full marks"),
        ("source/tests/answers.toml, [[right]] 1 for dooble", "no such question"),
        ("source/ids/ids.ipynb, cell 3 (double)", "duplicate: cell 2"),
        ("source/jupyter_ids/jupyter_ids.ipynb, cell 2 (1 / 0)", "duplicate: cell 1"),
        ("source/jupyter_ids/jupyter_ids.ipynb, cell 2 (1 / 0)", "ZeroDivisionError"),
        ("source/jupyter_ids/answers.toml", "has say, but takes"),
        ("notebooks/intro.ipynb, cell 1 (print(2))", "differs from the one saved"),
        ("notebooks/intro.ipynb, cell 2 (%no_such_magic)", "UsageError"),
        ("notebooks/intro.ipynb, cell 3 (open('lost.csv'))", "put the missing file back"),
        ("notebooks/intro.ipynb, cell 4 (n = 1)", "tagged to raise an error"),
        (
            "source/stale/stale.ipynb, cell 1 (There are **9 points**, and a table of 1)",
            "there are 1",
        ),
        ("source/stale/stale.ipynb, cell 2 (n = 1)", "tagged to raise an error"),
        ("source/stale/stale.ipynb, cell 3 (gap)", "prints nan"),
        ("release/withdrawn", "no source"),
    ],
)
def test_a_slip_is_named_with_its_place_and_cure(findings, where, words):
    assert any(at == where and re.search(words, text, re.S) for at, text in findings), findings


def test_consequences_and_deliberate_errors_are_not_findings(findings):
    places = [at.split(", ")[1] for at, _ in findings if at.startswith("source/cells/")]
    assert [place.split()[1] for place in places] == ["1", "2", "6", "7"]


def test_a_sound_course_passes_from_a_windows_checkout_with_no_gradebook(course):
    (course.root / "gradebook.db").unlink()
    for path in (course.root / "release" / "ps1").iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    # Outside this project's own course, a wrong answer may cost a later question too.
    (course.source / "answers.toml").write_text(
        entry("wrong", "return x\nRATE = 0", says="AssertionError") + entry("right", "return 2 * x")
    )
    write(course.root / "notebooks" / "ps1.ipynb", [ran("print(2)", "2\n")])
    history = [answer("a", "6 * 7"), marked_by("t", "assert _ == 42 and '*' in In[-2]", 2)]
    write(course.root / "source" / "history" / "history.ipynb", history)
    before = snapshot(course.root)
    assert "ps1: sound (1 lesson, 1 solution, 2 known answers)" in course.autograder("check")
    assert snapshot(course.root) == before


def test_a_stale_release_and_a_lost_data_set_are_found(new_course):
    course = new_course("c.Autograder.shared_files = ['data/*']")
    (course.root / "data").mkdir()
    (course.root / "data" / "rates.csv").write_text("1")
    cells = [*problem_set(), code("open('rates.csv').read()")]
    course.write_source(cells)
    course.autograder("build")
    (course.root / "data" / "rates.csv").unlink()
    cells[2].source = "Write a function that doubles a number."
    course.write_source([*cells, code("1 / 0")])
    (course.source / "data.txt").write_text("3")
    (course.root / "release/ps1/notes.txt").write_text("")
    output = course.autograder("check", "ps1", status=1)
    for where in ("ps1.ipynb, cell 3 (Write a function", "data.txt\n", "notes.txt\n"):
        assert f"release/ps1/{where}" in output
    assert "source/ps1/rates.csv\n  It is a copy of a shared file that is now missing" in output


def test_a_test_that_passes_only_on_its_first_run_is_found(tmp_path):
    once = f"import os\nos.mkdir({str(tmp_path / 'seen')!r})\nassert double(2) == 4"
    cells = [DOUBLE, marked_by("double", once, 1)]
    course = SmallCourse(tmp_path / "c", cells, "c.Autograder.unconfined = True", build=False)
    assert "one run of two" in course.autograder("check", status=1)


def test_mutation_shows_survivors_until_each_is_caught_or_judged(tmp_path):
    loop = "total = 0\n    while n > 0:\n        total, n = total + n, n - 1\n    return total"
    cells = [
        DOUBLE,
        marked_by("double", "assert double(0) == 0", 1),
        given("state", "LIMIT = double(0) + 4"),
        answer("total_answer", solved("triangle(n)", loop)),
        marked_by("triangle", "assert triangle(LIMIT) == 10", 1),
    ]
    course = SmallCourse(tmp_path / "c", cells, "c.Execute.timeout = 700", build=False)
    output = course.autograder("check", "--mutate", status=1)  # n + 1 loops for ever
    assert re.findall(r"(?m)^\+ +(.*)", output) == ["return x - x", "while n >= 0:"]
    assert "-    return x + x\n" in output
    cells[1].source += "\nassert double(3) == 6"
    course.write_source(cells)
    (course.source / "answers.toml").write_text(
        "[[equivalent]]\nquestion = 'triangle'\nline = 'while n >= 0:'\nwhy = 'It adds 0.'"
    )
    output = course.autograder("check", "--mutate")
    assert "equivalent. It adds 0." in output
    assert "1 earned full marks, with 1 listed as equivalent" in output


def test_students_work_is_never_run_as_a_lesson(new_course):
    course = new_course('c.Autograder.lessons = "."')
    trace = course.root / "it-ran"
    course.submit("ann", course.work(double_answer=f"open({str(trace)!r}, 'w').close()"))
    said = course.autograder("check", status=None)
    assert not trace.exists() and "ps1: sound (1 solution)" in said


def test_our_checks_run_under_nbval_and_a_headings_points_cannot_go_stale(checked_course):
    course = checked_course("c.Autograder.independent_questions = True")
    path = course.source / "ps1.ipynb"
    path.write_text(path.read_text().replace("centre (2 points)", "centre (3 points)"))
    course.autograder("build")
    said = course.autograder("check", status=1)
    assert (
        "Its heading says 3 points, but its cells are worth 2" in said and "Found 1 fault" in said
    )
