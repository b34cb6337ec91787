"""Random accidents never change a mark. The restored cells run here, without a kernel."""

import contextlib
import io
import json

import accidents
import pytest
from courses import RIGHT
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.folder import Course
from autograder.errors import Held
from autograder.grade.notebook import Unreadable, read_notebook
from autograder.release.build import built_assignment
from autograder.restore import restore

WRONG = {
    "double_answer": "def double(x):\n    twice = x * x\n    return twice",
    "root_answer": "def root(x):\n    return x / 2",
    "scale_answer": "def scale(x):\n    return x + RATE",
}
ESSAY = "Squares punish a big miss more than two small ones."


@pytest.fixture(scope="module")
def master(built_course):
    return built_assignment(Course.load(built_course.root), "ps1").masters[0]


def passed_tests(restored):
    names, passed = {"open": lambda _: io.StringIO("3")}, set()
    for placed in restored.cells:
        if placed.cell.kind == "code":
            with contextlib.suppress(Exception), contextlib.redirect_stdout(None):
                exec(placed.cell.source, names)
                passed |= {placed.cell.grade_id} if placed.role == "test" else set()
    return passed


def befall(cells, mishaps):
    """All but two kinds of wreck: scattered halves of a statement, and own prose inside code."""
    splits = [m for m in mishaps if "split" in m[0].__name__]
    for accident, position in [m for m in mishaps if m not in splits] + splits:
        index = position % len(cells)
        pair = "".join(cell.source for cell in cells[index : index + 2])
        if "merged" not in accident.__name__ or not (ESSAY in pair or accidents.NOTE in pair):
            accident(cells, index)


@settings(max_examples=600)
@given(
    states=st.fixed_dictionaries({name: st.sampled_from("RRWB") for name in RIGHT}),
    deleted=st.sets(st.sampled_from([0, 1, 2, 4, 5, 7, 8, 10, 11]), max_size=2),
    mishaps=st.lists(
        st.tuples(st.sampled_from(accidents.ON_ANY_CELL), st.integers(0, 99)), max_size=4
    ),
)
def test_accidents_never_change_a_mark(built_course, master, states, deleted, mishaps):
    answers = {n: (RIGHT if s == "R" else WRONG)[n] for n, s in states.items() if s != "B"}
    notebook = built_course.work(answers, why=ESSAY)
    for index in sorted(deleted, reverse=True):  # any cell but an answer
        accidents.deleted(notebook.cells, index)
    befall(notebook.cells, mishaps)

    restored = restore(master, read_notebook(json.dumps(notebook).encode()))

    right = {name.removesuffix("_answer") for name, state in states.items() if state == "R"}
    assert passed_tests(restored) == right
    assert restored.resemblance > 0
    assert any(ESSAY in placed.cell.source for placed in restored.cells)
    tests = [placed.cell.source for placed in restored.cells if placed.role == "test"]
    assert tests == [master.recorded[name] for name in ("double", "root", "scale")]


def test_an_undamaged_notebook_needs_no_repairs(built_course, master):
    assert restore(master, read_notebook(json.dumps(built_course.work()).encode())).notes == ()


KEYS = st.sampled_from(
    ["cells", "worksheets", "source", "metadata", "nbgrader", "cell_type", "grade_id", "nbformat"]
    + ["grade", "solution", "points", "attachments", "id"]
)
LEAVES = st.none() | st.booleans() | st.integers() | st.text() | st.sampled_from(["code", "root"])
JSON = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12
)
NEAR_NOTEBOOKS = st.lists(st.dictionaries(KEYS, JSON), max_size=3).map(
    lambda cells: {"cells": cells}
)


@settings(max_examples=300)
@given(st.binary() | (JSON | NEAR_NOTEBOOKS).map(lambda value: json.dumps(value).encode()))
def test_any_file_is_restored_or_refused_in_words(master, content):
    try:
        cells = read_notebook(content)
    except (Unreadable, Held) as refusal:
        assert str(refusal)
    else:
        assert sum(placed.role == "test" for placed in restore(master, cells).cells) == 3
