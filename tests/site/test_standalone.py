"""A notebook from the site runs in an empty folder, and earns what the released one would."""

import copy

import nbclient
import nbformat
import pytest
from courses import RIGHT, cell_of, code, given, problem_set

from autograder.cli import site
from autograder.files import write_files


def download(course):
    site.run(course.root, [], course.root / "site")
    notebook = nbformat.read(course.root / "site/notebooks/ps1/ps1.ipynb", 4)
    for grade_id, source in RIGHT.items():
        cell_of(notebook, grade_id).source = source
    return notebook


def run_in(folder, notebook, last_cell):
    notebook = copy.deepcopy(notebook)
    notebook.cells.append(nbformat.v4.new_code_cell(last_cell))
    return nbclient.execute(notebook, cwd=folder).cells[-1].outputs[0].text.strip()


def without_metadata(notebook):
    notebook = copy.deepcopy(notebook)
    for number, cell in enumerate(notebook.cells):
        cell.update(metadata={}, id=f"new{number}")
    return notebook


@pytest.fixture(scope="module")
def course(new_course):
    course = new_course()
    package = {"tools/__init__.py": b"from .deep import WORD", "tools/deep.py": b"WORD = 'old'"}
    write_files(course.source, package | {"spare.txt": b"1"})
    course.write_source([given("package", "import tools"), *problem_set()])
    write_files(course.root, {"data/seven.csv": b"7", "notebooks/": b""})
    lesson = nbformat.v4.new_notebook(cells=[code("text = open('../data/seven.csv').read()")])
    nbformat.write(lesson, course.root / "notebooks/ps1.ipynb")
    course.autograder("build")
    return course


@pytest.fixture(scope="module")
def versions(course):
    """As downloaded before and after the teacher changes one file and removes another."""
    old = download(course)
    (course.source / "tools/deep.py").write_text("WORD = 'newer'")
    (course.source / "spare.txt").unlink()
    check = given("package", "import tools\nassert tools.WORD == 'newer'\ndel tools")
    course.write_source([check, *problem_set()])
    course.autograder("build")
    return old, download(course)


def test_two_versions_share_a_folder_and_each_finds_its_own_files(versions, tmp_path):
    report = "import tools; print(tools.WORD, RATE, 'os' in dir())"
    assert [run_in(tmp_path, nb, report) for nb in versions] == ["old 3 False", "newer 3 False"]
    assert (tmp_path / "tools/deep.py").read_text() == "WORD = 'old'"


def test_a_lesson_finds_data_above_it_without_writing_there(course, versions, tmp_path):
    lesson = nbformat.read(course.root / "site/notebooks/ps1/ps1-lesson.ipynb", 4)
    lesson.cells.insert(0, code(lesson.cells[0].source))  # run twice
    (tmp_path / "downloads").mkdir()
    assert run_in(tmp_path / "downloads", lesson, "print(text)") == "7"
    assert [path.parent.parent.parent.name for path in tmp_path.rglob("*.csv")] == ["downloads"]


def test_plain_nbgrader_uses_the_teachers_files(course, versions):
    course.submit("plain", versions[0])
    assert course.nbgrader("autograde", "ps1", "--student", "plain").returncode == 0
    outputs = [o for cell in course.autograded("plain").cells for o in cell.get("outputs", ())]
    assert outputs == []


def test_the_added_cells_cost_nothing_and_leave_no_trace(course, versions):
    old, new = versions
    added_to = copy.deepcopy(new)
    added_to.cells[0].source += "\nfrom math import sqrt"
    cell_of(added_to, "root_answer").source = "def root(x):\n    return sqrt(x)"
    work = {"old": old, "new": new, "bare": without_metadata(new), "added": added_to}
    for student, notebook in work.items():
        course.submit(student, notebook)
    output = course.autograder("grade", "ps1")
    grades = course.grades()
    assert [grades[student]["score"] for student in work] == ["7"] * 4
    assert "new:" not in output and "added:" not in output
    released = nbformat.read(course.root / "release/ps1/ps1.ipynb", 4)
    assert len(course.autograded("bare").cells) == len(released.cells)
