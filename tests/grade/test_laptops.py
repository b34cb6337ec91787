"""Work that ran on the student's own computer is repaired, or waits for a person."""

import pytest
from courses import SmallCourse, answer, code, given, has_own_proc, marked_by, solved
from downloads import grade, results, standing
from nbformat import v4

from autograder.kernel.policy import why_unconfinable

READ = "total = np.loadtxt({}).sum()"
DOUBLE, SLIP = "def double(x):\n    return 2 * x", "def double(x):\n    return x"
UPLOAD = (
    "from google.colab import files\nuploaded = files.upload()\nfor name in uploaded: print(name)"
)
REPAIRED = {
    "mac": READ.format("'/Users/abby/Downloads/data.txt'"),
    "windows": READ.format(r"r'C:\Users\abby\data.txt'"),
    "letter_case": READ.format("'Data.TXT'"),
    "numbered": READ.format("'/content/data (1).txt'"),
    "other_layout": READ.format("'../data/data.txt'"),
    "joined": READ.format("os.path.join('/home/abby/ps1', 'data.txt')"),
    "home": "total = int((Path.home() / 'Downloads' / 'data.txt').read_text())",
    "chdir": "os.chdir('C:/Users/abby/ps1')\n" + READ.format("'data.txt'"),
    "chdir_up": "os.chdir('..')\n" + READ.format("'data.txt'"),
    "looks_first": "p = '/Users/a/data.txt'\nif os.path.exists(p):\n    " + READ.format("p"),
    "globs": "import glob\n" + READ.format("glob.glob('/content/*.txt')[0]"),
    "saves": "np.savetxt('/Users/a/out.txt', [3])\n" + READ.format("'/Users/a/out.txt'"),
    "drive": "from google.colab import drive\ndrive.mount('/content/drive')\n"
    + READ.format("'/content/drive/My Drive/data.txt'"),
    "upload": f"{UPLOAD}\ntotal = int(uploaded['data.txt'])",
    "unused_import": "import absent as a, math\na.set_theme()\ntotal = math.floor(3.5)",
    "asks_name": "name = input('Your name?')\ntotal = 3",
    "caught": "try:\n    " + READ.format("'hw/Data.txt'") + "\nexcept OSError:\n    total = 0",
    "timed": "%%time\n" + READ.format("'/Users/abby/data.txt'"),
    "widget": "%matplotlib widget\ntotal = 3",
    "window": "import matplotlib\nmatplotlib.use('TkAgg')\ntotal = 3",
}
WAITS = {
    "needs_package": "import absent\ntotal = absent.three()",
    "needs_everything_from_it": "from absent import *\ntotal = three()",
    "own_file": READ.format("'/Users/abby/mine.txt'"),
    "hides_the_error": "try:\n    "
    + READ.format("'/Users/a/mine.txt'")
    + "\nexcept OSError:\n    total = 0",
    "other_version": "total = np.product([3])",
    "optional_import": "try:\n    import absent\nexcept ImportError:\n    pass\ntotal = absent.n",
    "variable": "total = int(os.environ['MY_TOTAL'])",
}
OWN_FAULT = {
    "wrong": "total = 4",
    "wrong_after_repair": READ.format("'/content/data.txt'") + " + 1",
    "wrong_after_import": "import absent\ntotal = 4",
    "misspelt_standard_name": "from math import sqroot\ntotal = 3",
    "raises_its_own": "raise OSError('no')",
}
CELLS = [
    given("imports", "import os\nfrom pathlib import Path\nimport numpy as np"),
    answer("load", READ.format("'data.txt'")),
    marked_by("total", "assert total == 3", 1),
    answer("double_answer", solved("double(x)", "return x + x")),
    marked_by("double", "assert double(4) == 8", 2),
]


@pytest.fixture(scope="module")
def class_(tmp_path_factory):
    course = SmallCourse(tmp_path_factory.mktemp("laptops"), CELLS)
    for name, source in (REPAIRED | WAITS | OWN_FAULT).items():
        # Each has an ordinary mistake in the second question too.
        course.submit(name, course.work({"load": source, "double_answer": SLIP}))
    for name, source in {"colab_cell": UPLOAD, "import_cell": "import absent"}.items():
        notebook = course.work({"load": "total = 4", "double_answer": SLIP})
        notebook.cells.insert(0, code(source))
        course.submit(name, notebook)
    typo = course.work({"load": "total = int(open('dta.txt').read())", "double_answer": SLIP})
    message = "[Errno 2] No such file or directory: 'dta.txt'"
    typo.cells[1].outputs = [v4.new_output("error", ename="FileNotFoundError", evalue=message)]
    course.submit("failed_for_them_too", typo)
    grade(course)
    return results(course)


def waiting(result):
    return [question.name for question in result.questions if question.needs_manual]


@pytest.mark.parametrize("name", REPAIRED)
def test_it_earns_its_marks_and_the_repair_is_listed(class_, name):
    assert (class_[name].score, class_[name].status) == (1, "graded")
    assert class_[name].notebooks["ps1"].repairs


@pytest.mark.parametrize("name", WAITS)
def test_only_the_mark_that_the_machine_could_have_cost_waits(class_, name):
    assert (class_[name].score, waiting(class_[name])) == (0, ["total"])


@pytest.mark.parametrize("name", [*OWN_FAULT, "colab_cell", "import_cell", "failed_for_them_too"])
def test_an_ordinary_mistake_is_final(class_, name):
    assert (class_[name].score, class_[name].status) == (0, "graded")


def test_a_cold_kernel_repairs_alike_and_a_plot_is_kept(tmp_path):
    course = SmallCourse(tmp_path, CELLS, "c.Autograder.warm_kernels = False")
    plot = "%matplotlib notebook\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    course.submit(
        "ann", course.work({"load": REPAIRED["drive"], "double_answer": f"{DOUBLE}\n{plot}"})
    )
    grade(course)
    assert standing(course) == {"ann": (3, "graded")}
    assert "image/png" in str(course.autograded("ann"))


def test_what_the_instructor_meant_to_fail_or_asked_for_calls_no_one(tmp_path):
    shows_error = given("demo", "import absent")
    shows_error.metadata.tags = ["raises-exception"]
    cells = [
        shows_error,
        answer("work", "open('out.txt', 'w').close()"),
        marked_by("wrote", "open('out.txt')", 1),
    ]
    course = SmallCourse(tmp_path, cells)
    course.submit("ann", course.work({"work": "pass"}))
    grade(course)
    assert standing(course) == {"ann": (0, "graded")}


@pytest.mark.skipif(bool(why_unconfinable()), reason="this machine cannot confine")
def test_what_the_sandbox_refuses_is_never_a_final_zero(tmp_path):
    (shared := tmp_path / "shared.txt").write_text("3")
    course = SmallCourse(tmp_path / "course", CELLS)
    child = "[sys.executable, '-c', 'import psutil; print(len(psutil.Process().cmdline()))']"
    for name, source in {
        "child": f"import subprocess, sys\ntotal = int(subprocess.check_output({child}))",
        "network": "import socket\nsocket.socket().close()\ntotal = 3",
        "shared": READ.format(repr(str(shared))),
    }.items():
        course.submit(name, course.work({"load": source, "double_answer": DOUBLE}))
    grade(course)
    waits = (2, "needs-manual")
    assert standing(course)["child"] == ((3, "graded") if has_own_proc() else waits)
    assert (standing(course)["network"], standing(course)["shared"]) == (waits, waits)

    course.write_source([CELLS[0], answer("load", READ.format(repr(str(shared)))), *CELLS[2:]])
    assert "Add this one to c.Autograder.readable" in grade(course, force=True)[1]
    course.configure(
        f"c.Autograder.readable = [{str(shared)!r}]\nc.Autograder.allow_network = True"
    )
    grade(course)
    assert standing(course)["network"] == standing(course)["shared"] == (3, "graded")
