"""The students' zip holds what they need and no more, and a course with no exchange gets one."""

import json
import zipfile
from importlib.metadata import version

import nbformat
import pytest
from courses import ROOT, answer, code, hidden, marked_by, problem_set, prose, solved
from nbformat import v4

from autograder.cli import bundle
from autograder.course import exchange
from autograder.course.folder import Course
from autograder.errors import CannotStart
from autograder.files import write_files

SECRETS = (b"SOLUTION-TEXT", b"31337", b"SCHEME-TEXT", b"MODEL-ANSWER", b"PRIVATE")
LESSON = """
import numpy, nh3, autograder
from drawing import plots
open("../data/plain.csv")  # not "../data/class.csv"
open(Path("..") / "data" / "joined.csv")
for name in ["filled"]:
    open(f"../data/{name}.csv")
"""


def write_lesson(course, *cells, name="one"):
    (course.root / "notebooks").mkdir(exist_ok=True)
    nbformat.write(v4.new_notebook(cells=list(cells)), course.root / f"notebooks/{name}.ipynb")


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def zipped(new_course):
    course = new_course('c.Autograder.shared_files = ["data/*.csv"]')
    test = marked_by("more", hidden("open('given.csv')", "open('held-back.csv')"), 1)
    course.write_source([*problem_set(), test])
    write_lesson(course, code(LESSON), prose("![A map](my%20map.png), and not `../data/class.csv`"))
    public = ["LICENSE", "data/README.md", "notebooks/my map.png", "notebooks/drawing/look.style"]
    public += [f"data/{name}.csv" for name in ("plain", "joined", "filled", "given")]
    private = ["data/class.csv", "data/held-back.csv", "notebooks/marks.csv", "README.md"]
    private += ["notebooks/.ipynb_checkpoints/one-checkpoint.ipynb"]
    write_files(course.root, dict.fromkeys(public, b"1") | dict.fromkeys(private, b"PRIVATE"))
    write_files(course.root, {"notebooks/drawing/plots.py": b"import scipy\nS = 'look.style'"})
    course.autograder("build")
    (course.root / "release/ps1/stray.txt").write_bytes(b"PRIVATE")
    course.autograder("bundle", "-o", "students.zip")
    return contents(course.root / "students.zip")


def test_bundle_holds_the_lessons_what_they_read_and_the_student_versions(zipped):
    assert set(zipped) == {
        *("README.md", "LICENSE", "START-HERE.ipynb"),
        *("environment.yml", "requirements.txt", "constraints.txt"),
        *("notebooks/one.ipynb", "notebooks/my map.png"),
        *("notebooks/drawing/plots.py", "notebooks/drawing/look.style"),
        *("data/README.md", "data/plain.csv", "data/joined.csv", "data/filled.csv"),
        *("release/ps1/ps1.ipynb", "release/ps1/data.txt", "release/ps1/given.csv"),
    }


def test_bundle_holds_nothing_secret(zipped):
    assert [(name, s) for name, content in zipped.items() for s in SECRETS if s in content] == []


def test_environment_pins_what_the_notebooks_import_but_not_the_grader(zipped):
    pins = [f"{name}=={version(name)}" for name in ("jupyterlab", "nh3", "numpy", "scipy")]
    assert zipped["requirements.txt"].decode().splitlines() == ["-c constraints.txt", *pins]
    assert f"ipykernel=={version('ipykernel')}" in zipped["constraints.txt"].decode().split()
    assert zipped["environment.yml"].endswith(b"      - -r requirements.txt\n")


def test_the_environment_is_kept_where_next_weeks_zip_finds_it(zipped):
    lines = [line.strip() for line in zipped["README.md"].decode().splitlines()]
    (home,) = [line.split()[-1] for line in lines if line.startswith("python3 -m venv")]
    assert home.startswith("~/") and f"source {home}/bin/activate" in lines


def test_a_source_notebook_among_the_lessons_stops_the_bundle(course):
    write_lesson(course, *problem_set(), name="copy")
    with pytest.raises(CannotStart, match="notebooks/copy.ipynb .* holds a solution"):
        bundle.run(course.root, [], course.root / "students.zip")
    assert not (course.root / "students.zip").exists()


def test_a_private_file_that_a_lesson_reads_is_left_out_and_named(course, capsys):
    write_lesson(course, code("open('../source/ps1/ps1.ipynb')"))
    assert bundle.run(course.root, ["ps1"], course.root / "students.zip") == 1
    assert "source/ps1/ps1.ipynb, which is private" in capsys.readouterr().out
    assert not any(name.startswith("source") for name in contents(course.root / "students.zip"))


def test_bundle_does_not_write_over_a_file_that_is_no_zip(course):
    with pytest.raises(CannotStart, match="not the name of a zip"):
        bundle.run(course.root, [], course.source / "ps1.ipynb")


@pytest.fixture
def no_hub(monkeypatch, tmp_path):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    monkeypatch.setattr(exchange, "DEFAULT_EXCHANGE", tmp_path / "exchange")
    return tmp_path


def test_a_course_with_no_exchange_and_no_id_can_release(course, no_hub, monkeypatch):
    home = exchange.provide_exchange(Course.load(course.root))
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(home))
    assert course.nbgrader("release_assignment", "ps1").returncode == 0
    assert (home / "exchange/default_course/outbound/ps1/ps1.ipynb").exists()


@pytest.mark.parametrize("setter", ["course", "plugin", "hub", "default folder"])
def test_an_exchange_that_is_already_set_wins(course, no_hub, setter):
    setting = f"c.Exchange.root = {str(no_hub / 'theirs')!r}"
    if setter == "course":
        course.configure(setting)
    elif setter == "plugin":
        course.configure("c.ExchangeFactory.list = 'nbgrader.exchange.default.ExchangeList'")
    elif setter == "hub":
        (no_hub / "nbgrader_config.py").write_text(setting, encoding="utf-8")
    else:
        (no_hub / "exchange").mkdir()
    assert exchange.provide_exchange(Course.load(course.root)) is None


def test_bundle_neither_deletes_from_the_release_nor_puts_back_what_was_taken_out(course):
    release, output = course.root / "release" / "ps1", course.root / "students.zip"
    (release / "handout.txt").write_text("mine")
    assert "Left out release/ps1/handout.txt" in course.autograder("bundle", "-o", output)
    course.write_source([prose("Stale now."), *problem_set()])
    bundle.run(course.root, [], output)
    output.unlink()
    (course.source / "key.txt").write_text("PRIVATE")
    with pytest.raises(CannotStart, match="release/ps1 lacks key.txt"):
        bundle.run(course.root, [], output)
    assert (release / "handout.txt").exists() and not output.exists()


def test_bundle_brings_the_release_into_line_with_an_edited_source(course):
    course.write_source([prose("A new opening."), *problem_set()])
    bundle.run(course.root, [], course.root / "students.zip")
    zipped = contents(course.root / "students.zip")["release/ps1/ps1.ipynb"]
    assert b"A new opening." in zipped
    released = json.loads((course.root / "release/ps1/ps1.ipynb").read_bytes())
    for ours, theirs in zip(json.loads(zipped)["cells"][:-1], released["cells"], strict=True):
        assert ours == theirs | {"source": "".join(theirs["source"])}


def test_the_hidden_tests_own_files_reach_no_student(new_course):
    hooks = (ROOT / "nbgrader_config.py").read_text()
    course = new_course(f'{hooks}\nc.Autograder.shared_files = ["*.csv"]')
    modules = {"checks.py": b"import oracle", "oracle.py": b"K = 'key.csv'", "plot.py": b""}
    modules |= {"tools.py": b"", "utils.py": b"", "lib/__init__.py": b"import utils"}
    write_files(course.source, modules)
    (course.root / "key.csv").write_text("1")
    secret = "import checks, tools, utils  # no plot\nopen('key.csv')"
    uses = answer("uses", solved("f()", "import tools"))
    course.write_source([uses, marked_by("t", hidden("f()", secret), 1)])
    assert "hidden tests alone: checks.py, key.csv, oracle.py\n" in course.autograder("build")
    course.submit("ann", course.work({"uses": "def f(): pass"}))
    assert "median 1" in course.autograder("grade", "ps1")
    assert course.nbgrader("generate_feedback", "ps1").returncode == 0
    for folder in ("release/ps1", "feedback/ann/ps1"):
        names = {path.name for path in (course.root / folder).iterdir()}
        assert "tools.py" in names and not names & {"checks.py", "oracle.py", "key.csv"}
