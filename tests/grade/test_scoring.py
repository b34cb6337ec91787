"""What a test's last value is worth, and faults that are ours and not the student's."""

import json
import sys

import pytest
from courses import RIGHT, SmallCourse, answer, given, has_own_proc, marked_by, problem_set, solved
from downloads import grade, graded, standing

ENDINGS = {
    "false": ("False", "0"),
    "numpy_false": ("np.array([1])[0] == 2", "0"),
    "true": ("True", "4"),
    "number": ("1.5", "1.5"),
    "numpy_float": ("np.float64(2.5)", "2.5"),
    "numpy_integer": ("np.sum([1, 2])", "3"),
    "fraction": ("Fraction(1, 2)", "0.5"),
    "nan": ("np.nan", "0"),
    "negative": ("-1", "0"),
    "text": ("'well done'", "4"),
    "too_many": ("5", ""),
}


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    cells = [
        given("imports", "from fractions import Fraction\nimport numpy as np"),
        answer("work", solved("f()", "return 4")),
        marked_by("result", "f()", 4),
        marked_by("free", "assert f() == 99", 0),
        marked_by("free_number", "12", 0),
    ]
    course = SmallCourse(tmp_path_factory.mktemp("endings"), cells)
    for name, (ending, _) in ENDINGS.items():
        # A closing semicolon or a changed display must not hide the next cell's value.
        source = f"%precision 0\ndef f():\n    return {ending}\nf();"
        course.submit(name, course.work({"work": source}))
    return graded(course, status=1), course.grades()


@pytest.mark.parametrize("name", ENDINGS)
def test_a_tests_last_value_is_its_score(endings, name):
    assert endings[1][name]["score"] == ENDINGS[name][1]


def test_odd_values_are_listed(endings):
    assert "nan: The test result ended in nan" in endings[0]
    assert "negative: The test result ended in -1" in endings[0]
    assert "too_many: The test result ended in 5, but is worth only 4" in endings[0]


def test_a_missing_data_file_holds_the_class_until_it_is_back(course):
    course.submit("ann", course.work())
    (course.source / "data.txt").unlink()
    assert "FileNotFoundError" in graded(course, status=1)
    assert course.grades()["ann"]["score"] == ""
    (course.source / "data.txt").write_text("3")
    graded(course)
    assert course.grades()["ann"]["score"] == "7"


def test_a_package_that_the_assignment_needs_holds_it(tmp_path):
    course = SmallCourse(tmp_path, [given("needs", "import absent_package as p"), *problem_set()])
    course.submit("ann", course.work(root_answer="def root(x):\n    return p.root(x)"))
    assert "absent_package" in graded(course, status=1)


def test_a_full_disk_and_an_overlong_run_are_holds(new_course):
    course = new_course("c.Autograder.submission_seconds = 1\nc.Autograder.unconfined = True")
    course.submit("full", course.work(root_answer="open('/dev/full', 'wb', 0).write(b'x')"))
    course.submit("slow", course.work(root_answer="import time\ntime.sleep(20)"))
    fills = "db = sqlite3.connect('a')\ndb.execute('pragma max_page_count = 1')\n"
    course.submit(
        "db", course.work(root_answer=f"import sqlite3\n{fills}db.execute('create table t(a)')")
    )
    summary = graded(course, status=1)
    assert "db, full: The disk filled up" in summary
    assert "slow: It ran for over 1 seconds" in summary


def test_a_file_excluded_from_overwriting_is_the_students_own(new_course):
    course = new_course("c.Autograde.exclude_overwriting = {'ps1': ['data.txt']}")
    course.submit("ann", course.work())
    course.submit("ann", b"5", "data.txt")
    graded(course)
    assert course.grades()["ann"]["scale"] == "0"


def test_each_notebook_of_several_is_found_by_its_contents(course):
    cells = [
        answer("cube_answer", solved("cube(x)", "return x**3")),
        marked_by("cube", "assert cube(2) == 8", 8),
    ]
    course.write_source(cells, name="part2")
    course.autograder("build")
    second = json.loads((course.root / "release/ps1/part2.ipynb").read_bytes())
    second["cells"][0]["source"] = "cube = lambda x: x**3"
    course.submit("swapped", course.work(), "part2.ipynb")
    course.submit("swapped", second, "ps1.ipynb")
    course.submit("half", course.work())
    assert "half: part2.ipynb was not handed in" in graded(course)
    assert {name: row["score"] for name, row in course.grades().items()} == {
        "half": "7",
        "swapped": "15",
    }


OTHER_KERNEL = """
import contextlib, io
from ipykernel.kernelapp import IPKernelApp
from ipykernel.kernelbase import Kernel

class Words(Kernel):
    implementation = implementation_version = banner = "words"
    language_info = {"name": "words"}

    async def do_execute(self, code, silent, *args, **kwargs):
        self.said = getattr(self, "said", "") + code
        if code == "test" and "grumble" in self.said:
            self.send_response(self.iopub_socket, "stream", {"name": "stderr", "text": "hm"})
        return {"status": "ok", "execution_count": 1, "payload": [], "user_expressions": {}}

IPKernelApp.launch_instance(kernel_class=Words)
"""


def test_another_language_keeps_nbgraders_rule_on_stderr(tmp_path):
    spec = tmp_path / "jupyter" / "kernels" / "words"
    spec.mkdir(parents=True)
    (spec / "words.py").write_text(OTHER_KERNEL)
    argv = [sys.executable, str(spec / "words.py"), "-f", "{connection_file}"]
    (spec / "kernel.json").write_text(
        json.dumps({"argv": argv, "display_name": "W", "language": "words"})
    )
    course = SmallCourse(
        tmp_path / "course", config="c.ClearSolutions.code_stub = {'words': '?'}", build=False
    )
    course.write_source(
        [answer("say", "hello"), marked_by("calm", "test", 1)], kernel="words", language="words"
    )
    course.autograder("build")
    for word in ("hello", "grumble"):
        course.submit(word, course.work({"say": word}))
    assert "words is not installed" in graded(course, status=1)
    course.autograder("grade", "ps1", env={"JUPYTER_PATH": str(tmp_path / "jupyter")})
    assert {name: row["score"] for name, row in course.grades().items()} == {
        "hello": "1",
        "grumble": "0",
    }


BURN = """
import multiprocessing, time
from concurrent.futures import ThreadPoolExecutor
def burn():
    end = time.thread_time() + 0.4
    while time.thread_time() < end: pass
"""


def test_time_spent_waiting_for_a_busy_core_is_not_counted(new_course):
    course = new_course("c.Execute.timeout = 1")
    ways = ["burn()", "ThreadPoolExecutor().submit(burn).result()"]
    ways.append("multiprocessing.Pool(1).apply(burn)" if has_own_proc() else "burn()")
    for number, way in enumerate(ways * 4):
        course.submit(f"s{number}", course.work(root_answer=f"{BURN}{way}\n{RIGHT['root_answer']}"))
    course.autograder("grade", "ps1", "--jobs", 12)
    assert {row["score"] for row in course.grades().values()} == {"7"}


def test_work_that_met_a_limit_is_regraded_once_that_is_raised(new_course):
    course = new_course("c.Autograder.file_mb = 1")
    writes = "def root(x):\n    with open('big', 'wb') as file: file.write(bytes(2_000_000))\n"
    course.submit("ann", course.work(root_answer=writes + "    return x ** 0.5"))
    course.submit("bob", course.work())
    grade(course)
    assert standing(course)["ann"] == (5, "graded")
    course.configure("c.Autograder.file_mb = 5")
    assert "Ran 1 submission of ps1; 1 unchanged" in grade(course)[1]
    assert standing(course)["ann"] == (7, "graded")
