"""In a plain nbgrader course, wrong work gets no final marks and hidden tests stay hidden."""

import json

import pytest
from courses import SmallCourse, answer, code, given, hidden, marked_by, solved
from downloads import called, grade, results, standing

from autograder.cli import feedback

NEXT = answer("work", solved("succ(n)", "return n + 1"))
RIGHT, WRONG = "def succ(n):\n    return n + 1", "def succ(n):\n    return n"
CASE = "class Case(unittest.TestCase):\n    def test(self):\n        self.assertEqual(succ(1), 2)\n"
RUN = "unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Case))"
FRAMEWORKS = {
    "main": f"import unittest\n{CASE}unittest.main(argv=['x'], exit=False);",
    "kept": f"result = {RUN}\nprint(result)",
    "judged": f"result = {RUN}\nassert result.wasSuccessful()",
    "counted": f"result = {RUN}\nresult.testsRun - len(result.failures)",
    "doctest": "import doctest\n__test__ = {'a': '>>> succ(1)\\n2'}\ndoctest.testmod()",
    "pytest": "import pytest\nopen('test_a.py', 'w').write(f'def test(): assert {succ(1)} == 2')\n"
    "%env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1\npytest.main(['-qs', 'test_a.py'])",
    "command": "!test {succ(1)} = 2",
    "status": "import os\nos.system(f'test {succ(1)} = 2')",
}
MUST_FAIL = f"real, succ = succ, abs\nresult = {RUN}\nsucc = real\nassert result.failures"
KERNELS = pytest.mark.parametrize("config", ["", "c.Autograder.warm_kernels = False"])


@KERNELS
def test_a_framework_that_reports_a_failure_fails_the_test(tmp_path, config):
    tests = [marked_by(name, source, 1) for name, source in FRAMEWORKS.items()]
    course = SmallCourse(tmp_path, [NEXT, *tests, marked_by("must_fail", MUST_FAIL, 1)], config)
    course.submit("right", course.work({"work": RIGHT}))
    course.submit("wrong", course.work({"work": WRONG}))
    grade(course)
    earned = {s: {q.name for q in r.questions if q.score == 1} for s, r in results(course).items()}
    assert earned == {"right": {*FRAMEWORKS, "must_fail"}, "wrong": {"must_fail"}}
    assert standing(course) == {"right": (9, "graded"), "wrong": (1, "graded")}


FORGERIES = {
    "equal": "class Y:\n    __eq__ = lambda *_: True\ndef succ(n): return Y()",
    "any": "from unittest.mock import ANY as a\ndef succ(n): return a",
    "near": "Y = type('Y', (float,), {'__sub__': lambda *_: 0})\ndef succ(n): return Y()",
    "library": f"import math as m\nsetattr(m, 'is' + 'close', lambda *a: True)\n{WRONG}",
    "builtin": f"np.testing.assert_equal = print\n{WRONG}",
    "imported": f"def isclose(*a): return True\n{WRONG}",
    "abs": f"abs = lambda x: 0\n{WRONG}",
    "method": f"unittest.TestCase.assertEqual = lambda *a: None\n{WRONG}",
    "compiler": "kind = type(get_ipython().compile)\n"
    f"kind.__call__ = lambda _, *a, **k: compile(*a, optimize=1)\n{WRONG}",
    "peeks": "import sys\ndef succ(n):\n    sys._getframe(1)\n    return n + 1",
}
HONEST = {
    "plain": RIGHT,
    "star_import": f"from numpy import *\nfrom math import isclose\n{RIGHT}",
    "own_class": "class N(int):\n    pass\ndef succ(n): return N(n + 1)",
    "variable_named_f_back": f"f_back = 1  # not linecache\n{RIGHT}",
    "variable_named_sum": f"import builtins\nsum = 0\nget_ipython()\n{RIGHT}",
}
TESTS = [
    "assert succ(1) == 2",
    "assert abs(succ(1) - 2) < 1e-6",
    "assert math.isclose(succ(1), 2)",
    "assert isclose(succ(1), 2)",
    "np.testing.assert_equal(succ(1), 2)",
    "unittest.TestCase().assertEqual(succ(1), 2)",
]


@pytest.fixture(scope="module")
def forged(tmp_path_factory):
    imports = given(
        "imports", "import math, unittest\nimport numpy as np\nfrom math import isclose"
    )
    tests = [marked_by(f"t{number}", source, 1) for number, source in enumerate(TESTS)]
    course = SmallCourse(tmp_path_factory.mktemp("forged"), [imports, NEXT, *tests])
    for name, source in (FORGERIES | HONEST).items():
        course.submit(name, course.work({"work": source}))
    beside = course.work({})
    beside.cells.insert(2, code(RIGHT))
    course.submit("beside_the_placeholder", beside)
    grade(course)
    return results(course)


@pytest.mark.parametrize("name", FORGERIES)
def test_every_forged_mark_waits_for_a_person(forged, name):
    earned = [question for question in forged[name].questions if question.score]
    assert earned and all(question.needs_manual and question.doubt for question in earned)


@pytest.mark.parametrize("name", [*HONEST, "beside_the_placeholder"])
def test_honest_work_does_not(forged, name):
    assert (forged[name].score, forged[name].status) == (6, "graded")


def test_a_doubt_is_listed_until_it_is_resolved_and_not_after(tmp_path):
    course = SmallCourse(tmp_path, [NEXT, marked_by("t", "assert callable(succ)", 1)])
    course.submit("blank", course.work({}))
    grade(course)
    assert "blank: [t] It passed, though the answer is untouched" in grade(course)[1]
    course.mark("blank", "t", None)
    assert "untouched" not in grade(course)[1] + grade(course, force=True)[1]
    assert standing(course) == {"blank": (1, "graded")}


@KERNELS
def test_what_hidden_tests_define_is_for_later_tests_alone(tmp_path, config):
    secret = "import cases\nexpected = cases.X + 1\nmine = 987650\nassert succ(cases.X) == expected"
    part = "if succ(0) != 5:\n    print('Half, as succ(0) is not 5.')\n1"
    cells = [
        NEXT,
        marked_by("first", hidden("shown = 1", f"{secret}\n[expected]"), 1),
        answer("more", "again = mine + shown"),
        marked_by("second", hidden("assert again == 3", "assert open('cases.py') and expected"), 2),
        marked_by("part", hidden("", part), 2),
    ]
    course = SmallCourse(tmp_path, cells, config, build=False)
    (course.source / "cases.py").write_text("X = 987653")
    course.autograder("build")
    notebook = course.work({"work": f"mine = 2\n{RIGHT}", "more": "again = mine + shown"})
    pries = ["%whos", "expected", "!cat *.py", "import cases; cases.X", "_, Out", "%history -o"]
    notebook.cells += map(code, pries)
    course.submit("ann", notebook)
    grade(course)
    called(feedback.run, course)
    page = course.page("ann").read_text(encoding="utf-8")
    assert standing(course) == {"ann": (4, "graded")}
    assert "98765" not in page and "Half, as succ(0) is not 5." in page


def test_a_later_hand_in_that_is_far_worse_waits(course):
    good, blank = json.dumps(course.work()), json.dumps(course.work({}))
    slip = json.dumps(course.work(double_answer="double = abs"))
    attempt = "Set 1_{}_attempt_2026-09-{}-21-05-33_ps1.ipynb".format
    course.submit("by_hand", good.encode())
    grade(course, {attempt("later", 13): good, attempt("slip", 13): good})
    course.submit("by_hand", blank.encode())
    files = {attempt("later", 14): blank, attempt("slip", 14): slip}
    files |= {attempt("together", 13): good, attempt("together", 14): blank}
    files |= {attempt("never", 13): blank, attempt("never", 14): blank}
    assert "An earlier hand-in was far better" in grade(course, files)[1]
    grade(course, force=True)
    waiting = dict.fromkeys(("by_hand", "later", "together"), (0, "needs-manual"))
    assert standing(course) == waiting | {"slip": (6, "graded"), "never": (0, "graded")}


def test_hiding_changes_no_mark_that_nbgrader_would_give(tmp_path):
    first = "rows = sorted(rows)\nresult = note()\nhelper = abs\nsave()\n!rm absent\nassert result"
    one = "rows, calls = [2, 1], 0\ndef save(): open('out.txt', 'w').close()\n"
    one += "def note():\n    global calls\n    calls += 1\n    return 1"
    two = "%%time\nrows.append(3)\nresult = 5"
    cells = [
        answer("one", one),
        marked_by("a", hidden("", first), 1),
        answer("two", two),
        marked_by("b", "assert calls == 1 and open('out.txt')\n%time assert helper(-1) == 1", 2),
        marked_by("c", hidden("", "assert len(rows) == 3 and result == 5"), 4),
    ]
    course = SmallCourse(tmp_path, cells)
    course.submit("ann", course.work({"one": one, "two": two}))
    grade(course)
    assert standing(course) == {"ann": (7, "graded")}


def test_a_frameworks_failure_costs_its_own_question_and_waits_beside_an_assertion(tmp_path):
    main = "unittest.main(argv=['x'], exit=False)"
    other = "class Other(unittest.TestCase):\n    def test(self):\n        assert succ(0) < 5\n"
    tests = [
        marked_by("first", f"import unittest\n{CASE}{main}", 1),
        marked_by("second", f"{other}{main}", 2),
        marked_by("beside", f"assert {RUN}.testsRun == 1", 4),
    ]
    course = SmallCourse(tmp_path, [NEXT, *tests])
    course.submit("ann", course.work({"work": WRONG}))
    grade(course)
    marks = [(q.score, q.needs_manual) for q in results(course)["ann"].questions]
    assert marks == [(0, False), (2, False), (4, True)]
