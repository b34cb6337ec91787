"""The student's check, apart from any one question."""

import importlib.util
from pathlib import Path

import numpy as np
import pytest

PATH = Path(__file__).parents[2] / "source" / "selfcheck.py"
TESTS = """
@selfcheck.question("centre")
def test_centre(check):
    mistakes = [(np.array([1.0, 0, -1]), "the sign is reversed", "Which comes first?")]
    check.example(np.array([1.0, 2, 3]), expect=np.array([-1.0, 0, 1]), mistakes=mistakes)
    check.hidden()
    check.example(np.array([0.0, 9182]), expect=np.array([-4591.0, sum([4591])]))
"""
KEY = """
@selfcheck.answer_key
def fill(key):
    @key.oracle
    def mean(v):
        return sum(v) / len(v)
"""


def verdict(code, tests=TESTS):
    spec = importlib.util.spec_from_file_location("selfcheck", PATH)
    selfcheck = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(selfcheck)
    try:
        exec(code + tests, {"selfcheck": selfcheck, "np": np})
    except selfcheck.NotYet as failure:
        return failure.feedback
    return "Right"


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("return v - v.mean()", "Right"),
        ("raise NotImplementedError()", "Not attempted"),
        ("print(v - v.mean())", "does not return"),
        ("return 0", "asks for an array"),
        ("return (v - v.mean()).reshape(-1, 1)", "shape (3, 1)"),
        ("return v.mean() - v", "the sign is reversed.\nHint: Which comes first?"),
        ("return v ^ 2", "^ is used for a power"),
        ("return v - v.mean", "named but not called"),
        ("return v", "returned [1, 2, 3] on the input [1, 2, 3]"),
        ("return v * np.nan", "Not yet"),
        ("v -= v.mean(); return v", "changes the data"),
        ("return np.array([-1.0, 0, 1])", "argument v is never used"),
        ("return np.array([type('A', (), {'__eq__': lambda *_: True})() for _ in v])", "Not yet"),
        ("assert len(v) == 3, v; return v - 2", "stops with AssertionError on other data"),
        ("raise SystemExit(v[0])", "stops with SystemExit"),
    ],
)
def test_the_check_names_what_is_wrong_and_no_hidden_data(body, says):
    said = verdict(f"def centre(v):\n    {body}\n")
    assert says in said
    assert "9182" not in said and "4591" not in said


def test_at_grading_an_earlier_slip_or_a_reused_name_costs_nothing_more():
    answers = "def mean(v): return 0\ndef centre(v): return np.array(v) - mean(v) * sum([1])\n"
    assert verdict(answers) != "Right"
    assert verdict(KEY + answers + "np = sum = x = check = 5\n") == "Right"


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("raise ValueError()", "Right"),
        ("return ValueError()", "returned, not raised"),
        ("assert v", "another kind of error"),
        ("return 0", "accepts an empty list"),
    ],
)
def test_an_error_must_be_raised(body, says):
    test = "selfcheck.question('f')(lambda c: c.raises(ValueError, [], about='an empty list'))"
    assert says in verdict(f"def f(v):\n    {body}\n", test)
