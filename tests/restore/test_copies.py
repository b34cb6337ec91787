import json

import pytest
from courses import SmallCourse, prose, written

from autograder.course.folder import Course
from autograder.grade.notebook import read_notebook
from autograder.release.build import recorded_assignment
from autograder.restore import restore


@pytest.fixture(scope="module")
def essays(tmp_path_factory):
    cells = [
        prose("Why square them?"),
        written("one", "A", 1),
        prose("Why the root?"),
        written("two", "B", 1),
    ]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return SmallCourse(tmp_path_factory.mktemp("essays"), cells)


def answers(course, notebook):
    (master,) = recorded_assignment(Course.load(course.root), "ps1").masters
    restored = restore(master, read_notebook(json.dumps(notebook).encode()))
    return {p.cell.grade_id: p.cell.source for p in restored.cells if p.cell.is_answer}


@pytest.mark.parametrize("keeps_placeholder", [False, True])
@pytest.mark.parametrize(("copied", "other"), [(1, 3), (3, 1)])
def test_an_edited_copy_under_another_prompt_is_that_answer(
    essays, copied, other, keeps_placeholder
):
    notebook = essays.work({})
    texts = {1: "Signs cancel.", 3: "For the units."}
    notebook.cells[copied].source = texts[copied]
    copy = notebook.cells[copied] | {"source": texts[other], "id": "copy"}
    notebook.cells[other : other + (not keeps_placeholder)] = [copy]
    assert answers(essays, notebook) == {"one": texts[1], "two": texts[3]}


def test_ids_that_another_tool_numbered_afresh_are_not_trusted(essays):
    notebook = essays.work({"one": "Signs cancel.", "two": "For the units."})
    notebook.cells.insert(0, prose("My name is Abby."))
    for number, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{number}", {}
    assert answers(essays, notebook) == {"one": "Signs cancel.", "two": "For the units."}
