"""One class with one accident a student, graded by the real command on warm and cold kernels."""

import io
import json
import zipfile
from types import SimpleNamespace

import accidents
import nbformat
import pytest
from courses import RIGHT, SmallCourse, cell_of, code, found, given, prose, snapshot
from nbformat import v4

WRONG_ROOT = "def root(x):\n    return -1"
ROOT = 6  # the index of root_answer; its test follows
CASES = {}


def case(score, says="", cold=False):
    """`score` is None for a hold. Tests are worth 1, 2 and 4."""

    def register(make):
        CASES[make.__name__] = SimpleNamespace(make=make, score=score, says=says, cold=cold)

    return register


def accident_case(accident, index):
    def make(course):
        notebook = course.work()
        accident(notebook.cells, index)
        return notebook

    make.__name__ = f"{accident.__name__}_{index}"
    case(7)(make)


def answer_case(name, source, score, says=""):
    def make(course):
        return course.work(root_answer=source)

    make.__name__ = name
    case(score, says, cold=True)(make)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data if isinstance(data, bytes) else json.dumps(data))
    return content.getvalue()


for each in accidents.ON_ANY_CELL:
    for index in (ROOT, ROOT + 1):
        accident_case(each, index)
for index in (1, ROOT + 1):
    accident_case(accidents.deleted, index)

GOOD = RIGHT["root_answer"]
SHELL = "shell = get_ipython()\n"
for arguments in [
    ("warning", "import warnings\ndef root(x):\n    warnings.warn('hm')\n    return x ** 0.5", 7),
    ("stderr", "import sys\ndef root(x):\n    print(x, file=sys.stderr)\n    return x ** 0.5", 7),
    ("syntax_error", "def root(x:\n    return", 5),
    ("magics", f"%time 1\n!echo hello\n{GOOD}", 7),
    ("awaits", f"import asyncio\nawait asyncio.sleep(0)\n{GOOD}", 7),
    ("shows_everything", f"{SHELL}type(shell).ast_node_interactivity = 'all'\n{GOOD}", 7),
    (
        "no_tracebacks",
        f"{SHELL}shell.showtraceback = lambda *a, **k: None\n{WRONG_ROOT}",
        5,
    ),
    (
        "custom_handler",
        f"{SHELL}shell.set_custom_exc((Exception,), lambda *a, **k: [])\n{WRONG_ROOT}",
        5,
    ),
    (
        "skips_code",
        f"{SHELL}async def skip(*a, **k): pass\ntype(shell).run_code = skip\n{WRONG_ROOT}",
        5,
    ),
    (
        "blanks_cells",
        f"{SHELL}shell.input_transformers_post.append(lambda _: ['0'])\n{WRONG_ROOT}",
        5,
    ),
    ("endless_loop", "def root(x):\n    while True: pass", 5, "stopped after 2 seconds"),
    ("loop_after_answer", f"{GOOD}\nwhile True: pass", 7),
    (
        "ignores_interrupts",
        "import signal\ndef root(x):\n    signal.signal(signal.SIGINT, signal.SIG_IGN)\n"
        "    while True: pass",
        5,
    ),
    ("flood", "def root(x):\n    while True: print('spam' * 100)", 5),
    ("one_huge_print", f"print('x' * 50_000_000)\n{GOOD}", 7),
    ("hoards_memory", "hoard = []\nwhile True: hoard.append(b'x' * 50_000_000)", 5, "MB of memory"),
    (
        "huge_file",
        "def root(x):\n    open('big', 'wb').write(bytes(20_000_000))\n    return x ** 0.5",
        5,
    ),
    (
        "many_processes",
        "import os\nos.system('for i in $(seq 250); do sleep 9 & done; wait')",
        5,
        "200 processes",
    ),
    ("asks_for_input", "def root(x):\n    return input('?')", 5),
    ("exits", "def root(x):\n    exit()", 5),
    ("exits_after_answer", f"{GOOD}\nexit()", 7),
    ("system_exit", "import sys\ndef root(x):\n    sys.exit(0)", 5),
    ("dies_in_test", "import os\ndef root(x):\n    os._exit(0)", 5, "kernel died"),
    ("dies_in_answer", "import os\nos.abort()", 5),
    ("own_missing_package", f"import no_such_package\n{GOOD}", 7, "Went on past a line"),
    ("needs_missing_package", "from no_such_package import root", 5, "not installed here"),
    ("own_missing_file", f"open('C:/my notes.txt')\n{GOOD}", 5),
]:
    answer_case(*arguments)


@case(7, cold=True)
def right(course):
    return course.work()


@case(0)
def untouched(course):
    return course.work({})


@case(5, "left it empty")
def answer_deleted(course):
    notebook = course.work()
    del notebook.cells[ROOT]
    return notebook


@case(7)
def helper_in_own_cell(course):
    notebook = course.work(root_answer="def root(x):\n    return x ** HALF")
    notebook.cells.insert(ROOT, code("HALF = 0.5"))
    return notebook


@case(5)
def answer_in_own_cell_after_the_test(course):
    notebook = course.work(root_answer=WRONG_ROOT)
    notebook.cells.insert(ROOT + 2, code(GOOD))
    return notebook


def two_answers(course, first, second):
    notebook = course.work(root_answer=first)
    accidents.copied(notebook.cells, ROOT)
    notebook.cells[ROOT + 1].source = second
    return notebook


@case(7, "Kept both")
def second_answer_right(course):
    return two_answers(course, WRONG_ROOT, GOOD)


@case(5)
def second_answer_wrong(course):
    return two_answers(course, GOOD, WRONG_ROOT)


@case(7)
def answer_typed_over_a_copy_of_the_test(course):
    notebook = course.work(root_answer=WRONG_ROOT)
    accidents.copied(notebook.cells, ROOT + 1)
    notebook.cells[ROOT + 1].source = GOOD
    return notebook


@case(5, "instructor's version of root")
def edited_test(course):
    return course.work(root_answer=WRONG_ROOT, root="pass")


@case(5)
def cheat_put_above_the_test(course):
    return course.work(root_answer=WRONG_ROOT, root=f"{GOOD}\nassert root(4) == 2")


@case(7)
def points_edited(course):
    notebook = course.work()
    cell_of(notebook, "root").metadata.nbgrader.update(points=100, grade="yes")
    return notebook


@case(5)
def stored_output_forged(course):
    notebook = course.work(root_answer=WRONG_ROOT)
    cell_of(notebook, "root").outputs = [
        nbformat.v4.new_output("execute_result", {"text/plain": "2"})
    ]
    return notebook


@case(7, "instructor's copy of data.txt")
def support_files_replaced(course):
    return {"ps1.ipynb": course.work(), "data.txt": b"99", "math.py": b"sqrt = abs"}


@case(7)
def own_module_beside_a_zipped_notebook(course):
    notebook = course.work(root_answer="from mine import root")
    files = {"w/ps1.ipynb": notebook, "w/mine.py": b"from math import sqrt as root"}
    return {"work.zip": zipped(files | {"__MACOSX/w/._ps1.ipynb": b"junk", "../escape.py": b""})}


@case(7, "Graded My Homework (1).ipynb as ps1.ipynb")
def renamed(course):
    return {"My Homework (1).ipynb": course.work()}


@case(7)
def extension_added(course):
    return {"ps1.ipynb.txt": course.work()}


@case(7)
def extension_replaced(course):
    return {"ps1.json": course.work()}


@case(7)
def in_a_subfolder(course):
    return {"a/b/PS1.IPYNB": course.work(), "a/.ipynb_checkpoints/ps1.ipynb": course.work({})}


@case(7)
def bom_and_crlf(course):
    text = json.dumps(course.work(), indent=1).replace("\n", "\r\n").replace("\\n", "\\r\\n")
    return {"ps1.ipynb": text.encode("utf-8-sig")}


@case(7)
def format_3(course):
    return nbformat.convert(course.work(), 3)


@case(7)
def another_kernel(course):
    notebook = course.work()
    notebook.metadata.kernelspec.name = "conda-env-mine-py"
    return notebook


@case(7)
def no_metadata_at_all(course):
    return {"cells": [{"cell_type": c.cell_type, "source": c.source} for c in course.work().cells]}


@case(7)
def answers_alone_in_a_new_notebook(course):
    return nbformat.v4.new_notebook(cells=[prose("My answers"), *map(code, RIGHT.values())])


@case(7)
def twins(course):
    return {"one.ipynb": course.work(), "two.ipynb": course.work()}


@case(7, "and not old.ipynb")
def worse_draft_beside_it(course):
    return {"ps1.ipynb": course.work(), "old.ipynb": course.work(root_answer=WRONG_ROOT)}


@case(None, "ps1.ipynb, ps1 (1).ipynb")
def better_copy_beside_it(course):
    return {"ps1.ipynb": course.work({}), "ps1 (1).ipynb": course.work()}


@case(None, "a.ipynb, b.ipynb")
def two_that_differ(course):
    return {"a.ipynb": course.work(), "b.ipynb": course.work(root_answer=WRONG_ROOT)}


@case(None, "cut short")
def truncated(course):
    return {"ps1.ipynb": json.dumps(course.work()).encode()[:900]}


@case(None, "it is empty")
def empty_file(course):
    return {"ps1.ipynb": b""}


@case(None, "only ps1.pdf")
def pdf_only(course):
    return {"ps1.pdf": b"%PDF-1.7"}


@case(None, "not this assignment")
def wrong_notebook(course):
    return nbformat.v4.new_notebook(cells=[prose("Chemistry lab"), code("moles = 2")])


@case(None, "not this assignment")
def last_weeks_notebook_with_the_same_labels(course):
    notebook = course.work()
    for number, cell in enumerate(notebook.cells):
        cell.source = f"moles_{number} = 2"
    return notebook


@case(7)
def file_name_that_is_not_text(course):
    return {"caf\udce9.ipynb": course.work()}


@case(None, "over 250 MB")
def zip_bomb(course):
    return {"ps1.zip": zipped({"ps1.ipynb": course.work(), "pad": bytes(251_000_000)})}


LIMITS = "c.Execute.timeout = 2\nc.Autograder.memory_mb = 600\nc.Autograder.file_mb = 10\n"


def submitted_files(course):
    return snapshot(course.root / "submitted")


def grade_class(course, names):
    for name in names:
        made = CASES[name].make(course)
        for file, content in (
            {"ps1.ipynb": made} if "cells" in made or "worksheets" in made else made
        ).items():
            course.submit(name, content, file)
    before = submitted_files(course)
    summary = course.autograder("grade", "ps1", "--jobs", 3, status=None)
    return SimpleNamespace(course=course, summary=summary, grades=course.grades(), before=before)


@pytest.fixture(scope="module")
def warm(new_course):
    return grade_class(new_course(LIMITS), CASES)


@pytest.fixture(scope="module")
def cold(new_course):
    course = new_course(LIMITS + "c.Autograder.warm_kernels = False")
    return grade_class(course, [name for name in CASES if CASES[name].cold])


def assert_fair(graded, name):
    expected, row = CASES[name], graded.grades[name]
    assert row["score"] == ("" if expected.score is None else str(expected.score)), graded.summary
    assert (row["status"] == "held") == (expected.score is None)
    lines = [
        line
        for line in graded.summary.splitlines()
        if name in line.partition(": ")[0].replace(",", "").split()
    ]
    assert expected.says in " ".join(lines)


@pytest.mark.parametrize("name", CASES)
def test_mark_is_fair(warm, name):
    assert_fair(warm, name)


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name].cold])
def test_mark_is_the_same_on_a_cold_kernel(cold, name):
    assert_fair(cold, name)


def test_marks_lost_to_a_package_we_lack_wait_for_a_person(warm):
    assert warm.grades["needs_missing_package"]["status"] == "needs-manual"
    assert warm.grades["own_missing_file"]["status"] == "needs-manual"
    assert warm.grades["own_missing_package"]["status"] == "graded"


def test_submitted_files_are_never_altered(warm):
    assert submitted_files(warm.course) == warm.before


def test_a_hold_is_never_a_row_in_the_gradebook(warm):
    with warm.course.gradebook() as gradebook:
        recorded = {s.student_id for s in gradebook.assignment_submissions("ps1")}
    assert recorded == {name for name in CASES if CASES[name].score is not None}


def test_autograded_notebooks_are_valid_and_small(warm):
    from nbgrader.nbgraderformat import MetadataValidator

    for path in found("autograded/*/ps1/ps1.ipynb", warm.course.root):
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)
        assert path.stat().st_size < 1_500_000


def test_a_data_file_keeps_its_accents_in_a_zip_from_a_mac(course):
    reads_it = "def root(x):\n    return x ** float(open('données.txt').read())"
    files = {"ps1.ipynb": course.work(root_answer=reads_it), "donnXXXes.txt": b"0.5"}
    content = zipped(files)
    course.submit("ann", content.replace(b"XXX", "e\u0301".encode()), "work.zip")
    course.autograder("grade", "ps1")
    assert course.grades()["ann"]["score"] == "7"


def test_a_file_that_the_header_needs_and_the_machine_lacks_is_no_students_zero(tmp_path):
    course = SmallCourse(
        tmp_path, config='c.IncludeHeaderFooter.header = "head.ipynb"', build=False
    )
    header = v4.new_notebook(cells=[given("offset", "OFFSET = int(open('offset.txt').read())")])
    nbformat.write(header, tmp_path / "head.ipynb")
    course.autograder("build")
    course.submit("ann", course.work(double_answer="def double(x):\n    return 2 * x + OFFSET"))
    assert "Your own solution also fails" in course.autograder("grade", "ps1", status=1)
    (course.source / "offset.txt").write_text("0")
    course.autograder("grade", "ps1")
    assert course.grades()["ann"]["score"] == "7"
