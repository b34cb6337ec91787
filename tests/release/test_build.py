"""`build` refuses to leak, and gives the same bytes twice. Most cases skip the command's start."""

import gzip
import io
import json
import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing

import nbformat
import pytest
from courses import ROOT, SmallCourse, cell_of, code, given, problem_set, prose
from hypothesis import given as for_all
from hypothesis import strategies as st
from nbconvert import HTMLExporter, PythonExporter
from nbformat import v4
from nbgrader.apps.api import NbGraderAPI
from sqlalchemy.exc import OperationalError
from traitlets.config import Config

from autograder.cells import Cell
from autograder.course.folder import Course
from autograder.release.build import build
from autograder.release.findings import Refused
from autograder.release.markers import course_markers, marker_faults

MARKERS = course_markers(Config())
HOOK = 'c.GenerateAssignment.exporter_class = "autograder.hooks.Release"'


def state(course):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        rows = list(database.iterdump())
    paths = sorted((course.root / "release").rglob("*"))
    return rows, {path: path.is_file() and path.read_bytes() for path in paths}


def rebuild(course):
    return build(Course.load(course.root), "ps1")


def refusal(course):
    before = state(course)
    with pytest.raises(Refused) as refused:
        rebuild(course)
    assert state(course) == before
    return str(refused.value)


def edit(course, grade_id, *replacements):
    notebook = v4.new_notebook(cells=problem_set())
    cell = cell_of(notebook, grade_id)
    for old, new in replacements:
        cell.source = cell.source.replace(old, new)
    course.write_source(notebook.cells)


@pytest.mark.parametrize(
    ("grade_id", "replacements", "words"),
    [
        ("double", [("HIDDEN TESTS", "HIDDEN TEST")], "misspelt"),
        ("double", [("HIDDEN TESTS", "hidden tests"), ("BEGIN", "begin")], "misspelt"),
        ("double", [("HIDDEN TESTS", "HIDEN_TESTS (edge cases)")], "misspelt"),
        ("double", [("### BEGIN HIDDEN TESTS\n", "")], "has no BEGIN HIDDEN TESTS"),
        ("double", [("END HIDDEN TESTS", "END SOLUTION")], "never closed"),
        ("double", [("HIDDEN TESTS", "MARK SCHEME")], "wrong type of cell"),
        ("root_answer", [("BEGIN SOLUTION", "START SOLUTION")], "misspelt"),
        ("root_answer", [("### END SOLUTION", "")], "never closed"),
        (
            "root_answer",
            [("### END SOLUTION", ""), ("ION\n", "ION\n# END SOLUTION\n")],
            "nothing between",
        ),
        ("why_prompt", [("MARK SCHEME", "MARKING SCHEME")], "misspelt"),
        (
            "imports",
            [("import math", "# BEGIN SOLUTION\nimport math\n# END SOLUTION")],
            "wrong type",
        ),
    ],
)
def test_a_bad_marker_stops_the_build(course, grade_id, replacements, words):
    edit(course, grade_id, *replacements)
    message = refusal(course)
    assert "source/ps1/ps1.ipynb, cell " in message and f"({grade_id})" in message
    assert words in message


@for_all(st.sampled_from(MARKERS), st.data())
def test_any_one_slip_in_an_opening_marker_is_caught(kind, data):
    marker, at = kind.begin, data.draw(st.integers(1, len(kind.begin) - 2))
    head, letter, tail = marker[:at], marker[at], marker[at + 1 :]
    slips = [
        head + tail,
        f"{head}X{tail}",
        f"{head}X{letter}{tail}",
        head + tail[0] + letter + tail[1:],
    ]
    slip = data.draw(st.sampled_from([s for s in (*slips, marker.title()) if s != marker]))
    assert marker_faults(Cell("code", f"### {slip}\nsecret()"), MARKERS)


@pytest.mark.parametrize(
    "line",
    [
        *(
            "# find solution",
            "# 2nd solution",
            "# start evolution",
            "# Hidden tests",
            "## Solution",
        ),
        *("# BEGIN YOUR SOLUTION", "# end of solution", "end_solution = 3", "# begin resolution"),
    ],
)
def test_an_ordinary_line_is_not_taken_for_a_marker(line):
    assert marker_faults(Cell("code", line), MARKERS) == []


def test_a_course_may_spell_its_own_markers(new_course):
    course = new_course("c.ClearHiddenTests.begin_test_delimeter = 'SECRET FROM HERE'")
    assert "Spell it SECRET FROM HERE" in refusal(course)


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner", content)
    return buffer.getvalue()


def test_every_stray_copy_is_named_and_honest_files_are_not(new_course):
    course = new_course("c.CourseDirectory.ignore = []")
    source = (course.source / "ps1.ipynb").read_bytes()
    notebook = nbformat.reads(source, 4)
    bare = "def root(x):\r\n\treturn math.sqrt( x )\r\n"
    strays = {
        "ps1-Copy1.ipynb": source,
        "backup.ipynb": source,
        "ps1.ipynb.bak": source,
        ".ipynb_checkpoints/ps1-checkpoint.py": PythonExporter()
        .from_notebook_node(notebook)[0]
        .encode(),
        "page.html": HTMLExporter(template_name="basic").from_notebook_node(notebook)[0].encode(),
        "ps1.pdf": b"%PDF",
        "old/archive.zip": zipped(source),
        "saved.gz": gzip.compress(source),
        "mine.py": bare.encode("utf-16"),
        "scratch.ipynb": nbformat.writes(v4.new_notebook(cells=[code(bare)])).encode(),
        "answers.toml~": b"[[right]]\nquestion = 'root'\ncode = ''",
    }
    honest = {
        "tools.py": b"def side(x):\n    return math.sqrt(x)\n",
        "handout.pdf": b"%PDF",
        "data.zip": zipped(b"1,2"),
        "answers.toml": strays["answers.toml~"],
        "old/ps1.ipynb": source,
    }
    for name, content in (strays | honest).items():
        (course.source / name).parent.mkdir(exist_ok=True)
        (course.source / name).write_bytes(content)
    message = refusal(course)
    assert [n for n in strays | honest if f"source/ps1/{n}:" in message] == list(strays)
    for name in strays:
        (course.source / name).unlink()
    rebuild(course)
    released = {path.name for path in (course.root / "release" / "ps1").rglob("*")}
    assert released == {"ps1.ipynb", "data.txt", "tools.py", "handout.pdf", "data.zip"}


def test_a_model_answers_picture_is_not_released(course):
    cells = problem_set()
    cells[-1].source = "![](attachment:model.png)"
    cells[-1].attachments = {"model.png": {"image/png": "U0VDUkVU"}}
    cells[0].source = "![](attachment:my%20logo.png)"
    cells[0].attachments = {"my logo.png": {"image/png": "TE9HTw=="}}
    course.write_source(cells)
    rebuild(course)
    released = json.dumps(course.work())
    assert "TE9HTw==" in released and "U0VDUkVU" not in released


@pytest.mark.parametrize("minor", [2, 5])
def test_two_builds_give_the_same_bytes_without_cell_ids(new_course, minor):
    course = new_course("c.IncludeHeaderFooter.header = 'header.ipynb'")
    nbformat.write(v4.new_notebook(cells=[prose("Name:")]), course.root / "header.ipynb")
    cells = [{k: v for k, v in cell.items() if k != "id"} for cell in [*problem_set(), code("")]]
    notebook = {
        "nbformat": 4,
        "nbformat_minor": minor,
        "metadata": {},
        "cells": [*cells, cells[-1]],
    }
    (course.source / "ps1.ipynb").write_text(json.dumps(notebook))
    rebuild(course)
    first = state(course)
    rebuild(course)
    assert state(course) == first
    nbformat.validate(json.loads((course.root / "release/ps1/ps1.ipynb").read_bytes()))


def test_the_release_and_the_records_are_those_of_plain_nbgrader(course):
    def result():
        with course.gradebook() as gradebook:
            notebook = gradebook.find_notebook("ps1", "ps1")
            rows = (*notebook.source_cells, *notebook.grade_cells, *notebook.task_cells)
            records = [row.to_dict() | {"id": ""} for row in (*rows, *notebook.solution_cells)]
            return sorted(map(str, records)), notebook.kernelspec, state(course)[1]

    ours = result()
    (course.root / "gradebook.db").unlink()
    assert course.nbgrader("generate_assignment", "ps1", "--force").returncode == 0
    assert result() == ours


def test_a_gradebook_that_cannot_be_saved_keeps_the_old_release(new_course):
    course = new_course()
    url = f"sqlite:///{course.root / 'gradebook.db'}?timeout=0.1"
    course.configure(f"c.CourseDirectory.db_url = {url!r}")
    course.write_source([*problem_set(), given("extra", "1")])
    before = state(course)
    with closing(sqlite3.connect(course.root / "gradebook.db")) as reader:
        reader.execute("begin")
        reader.execute("select * from notebook").fetchall()
        with pytest.raises(OperationalError):
            rebuild(course)
    assert state(course) == before


def test_the_command_builds_what_it_can_and_names_the_rest(course):
    shutil.copytree(course.source, course.source.with_name("ps2"))
    (course.source / "ps1.ipynb").write_text("{")
    output = course.autograder("build", status=2)
    assert "source/ps1/ps1.ipynb\n  It cannot be read" in output and "ps1 was not built" in output
    assert (course.root / "release/ps2/ps1.ipynb").exists()
    assert (course.root / "release/ps1/ps1.ipynb").exists()


def test_the_generate_button_refuses_a_leak_and_builds_a_sound_edit(new_course):
    assert HOOK in (ROOT / "nbgrader_config.py").read_text()
    course = new_course(HOOK)
    loaded = Course.load(course.root)
    formgrader = NbGraderAPI(loaded.directory, config=loaded.config)
    edit(course, "double", ("HIDDEN TESTS", "HIDDEN TEST"))
    before = state(course)
    reply = formgrader.generate_assignment("ps1")
    assert not reply["success"] and "cell 5 (double)" in reply["log"]
    assert state(course) == before
    edit(course, "double", ("double(2) == 4", "double(5) == 10"))
    assert formgrader.generate_assignment("ps1")["success"]
    assert cell_of(course.work(), "double").source == "assert double(5) == 10"


def test_a_shared_file_is_released_only_while_the_code_names_it(new_course):
    course = new_course("c.Autograder.shared_files = ['*.csv']")
    (course.root / "rates.csv").write_text("1")
    for extra in ([code("open('rates.csv')")], []):
        course.write_source(problem_set() + extra)
        rebuild(course)
        assert (course.root / "release/ps1/rates.csv").exists() == bool(extra)


@pytest.mark.parametrize(
    ("grade_id", "source"),
    [
        ("root_answer", "def root(x):\n    y = x\n    ### BEGIN SOLUTION\n    ### END SOLUTION"),
        ("root_answer", "### BEGIN SOLUTION\nSECRET = 3\n### END SOLUTION\n### END SOLUTION"),
        ("root_answer", "# Start solution\n### BEGIN SOLUTION\nSECRET = 3\n### END SOLUTION"),
        ("why", "BEGIN MARK SCHEME\nSECRET\nEND MARK SCHEME"),
        ("why", "BEGIN SOLUTION\nBEGIN MARK SCHEME\nSECRET\nEND MARK SCHEME\nEND SOLUTION"),
    ],
)
def test_markers_that_leak_nothing_are_built(course, grade_id, source):
    notebook = v4.new_notebook(cells=problem_set())
    cell_of(notebook, grade_id).source = source
    course.write_source(notebook.cells)
    rebuild(course)
    assert "SECRET" not in json.dumps(course.work({}))


def test_square_brackets_in_a_name_build_and_leak_nothing(course):
    source = course.source.rename(course.source.with_name("week [b]"))
    (source / ".ipynb_checkpoints").mkdir()
    shutil.copy(source / "ps1.ipynb", source / ".ipynb_checkpoints")
    build(Course.load(course.root), "week [b]")
    released = course.root / "release" / "week [b]"
    assert sorted(path.name for path in released.iterdir()) == ["data.txt", "ps1.ipynb"]
    assert "SOLUTION-TEXT" not in (released / "ps1.ipynb").read_text()


def test_a_gradebook_that_nbgrader_upgraded_takes_a_new_notebook(course):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        database.execute("alter table notebook drop column kernelspec")
        database.execute("alter table notebook add kernelspec varchar(1024) default '{}' not null")
    course.write_source([prose("Part two")], "more")
    rebuild(course)
    assert (course.root / "release/ps1/more.ipynb").exists()


def test_a_fault_in_many_cells_is_said_once(course):
    cells = problem_set()
    for cell in cells:
        cell.metadata.get("nbgrader", {}).pop("schema_version", None)
    course.write_source(cells)
    assert course.autograder("build", status=2).count("An older nbgrader") == 1


def test_in_a_shared_course_the_group_can_write_all_that_we_make(tmp_path):
    course = SmallCourse(tmp_path, config="c.CourseDirectory.groupshared = True")
    course.submit("ann", course.work())
    course.autograder("grade", "ps1")
    made = [tmp_path / name for name in ("release", "autograded", ".autograder")]
    made += [tmp_path / "gradebook.db", *(path for top in made for path in top.rglob("*"))]
    assert len(made) > 10 and [p for p in made if not p.stat().st_mode & stat.S_IWGRP] == []


def test_a_figure_that_the_data_no_longer_give_stops_the_build(checked_course):
    course = checked_course()
    (course.source / "data.txt").write_text("30\n")
    said = course.autograder("build", status=2)
    assert 'should say "the rate is 30"' in " ".join(said.split())
