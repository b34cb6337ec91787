"""Follows docs/writing-questions.md, and the workflow, in a course made by `init`."""

import re
import subprocess
import sys
import textwrap
import tomllib

import nbformat
import pytest
import yaml
from courses import SmallCourse, answer, cell_of, marked_by, prose, run

UNIT = "02-least-squares"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    run(folder, "autograder", "init", "course")
    return folder / "course"


def test_the_page_adds_a_question_whose_mistake_is_named(root):
    page = (root / "docs" / "writing-questions.md").read_text(encoding="utf-8")
    blocks = re.findall(r"(?ms)^```\w+\n(.*?)\n```", page)
    commands, prompt, solution, test, message, oracle, answers = blocks[:7]
    answer_id, test_id = re.findall(r"with the id `(\w+)`", page)
    path = root / "source" / UNIT / f"{UNIT}.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells += [prose(prompt), answer(answer_id, solution), marked_by(test_id, test, 2)]
    notebook.cells[0].source = notebook.cells[0].source.replace("25 points", "27 points")
    setup, end = cell_of(notebook, "setup"), "### END HIDDEN TESTS"
    setup.source = setup.source.replace(end, f"{textwrap.indent(oracle, '    ')}\n{end}")
    nbformat.write(notebook, path)
    # The lesson and the other known answers are checked with the whole course.
    (root / "notebooks" / f"{UNIT}.ipynb").unlink()
    (wrong,) = tomllib.loads(answers)["wrong"]
    in_full = f"question = '{test_id}'\nsays = '''{message}'''\ncode = '''{wrong['code']}'''"
    path.with_name("answers.toml").write_text(f"{answers}\n[[wrong]]\n{in_full}")
    for command in commands.splitlines():
        result = run(root, *command.split())
        assert result.returncode == 0, result.output
    assert f"{UNIT}: sound (1 solution, 3 known answers)" in result.output
    released = (root / "release" / UNIT / path.name).read_text(encoding="utf-8")
    assert "def largest_miss" in released and "np.max(np.abs(actual" not in released


def test_the_workflow_has_a_grader_that_installs_and_runs(root, tmp_path):
    workflow = yaml.safe_load((root / ".github" / "workflows" / "check.yml").read_text())
    install, check = (step["run"] for step in workflow["jobs"]["check"]["steps"] if "run" in step)
    assert ".github/*.whl" in install and (root / "constraints.txt").exists()
    (wheel,) = root.glob(".github/*.whl")
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, "--target", site, wheel], check=True, capture_output=True)
    assert not list(site.rglob("*.ipynb"))
    course = SmallCourse(tmp_path / "course", build=False)
    program, *arguments = check.split()
    result = run(course.root, site / "bin" / program, *arguments, env={"PYTHONPATH": str(site)})
    assert "ps1: sound" in result.output
