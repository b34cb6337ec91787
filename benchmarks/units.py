"""Times our own course: each assignment against plain nbgrader, and the other commands.

Run `python -m benchmarks.units` on an idle machine.
"""

import json
import random
import shutil
import tempfile
from datetime import datetime
from pathlib import Path

import click
import nbformat
from nbclient import NotebookClient

from autograder.course.answers import answer_cell, filled_in
from autograder.course.assignment import answers_in, read_cells
from autograder.course.stated_answers import stated_answers

from .measure import heading, row, timed
from .speed import compare


def _hand_in(course: Path, unit: str, students: int) -> None:
    release = json.loads((course / "release" / unit / f"{unit}.ipynb").read_bytes())
    cells = read_cells(course / "source" / unit / f"{unit}.ipynb")[0]
    known, chance = stated_answers(cells), random.Random(unit)
    for number in range(students):
        slips = chance.sample([answer for answer in known if answer.kind == "wrong"], 2)
        answers = answers_in(cells)
        answers |= {c.grade_id: a.text for a in slips if (c := answer_cell(cells, a.question))}
        # No two students hand in the same text.
        answers = {name: f"{text}\n# {number}" for name, text in answers.items()}
        folder = course / "submitted" / f"student{number}" / unit
        folder.mkdir(parents=True)
        (folder / f"{unit}.ipynb").write_text(json.dumps(filled_in(release, answers)))


def _slowest_visible_check(course: Path, unit: str) -> float:
    """In a student's own kernel, by the kernel's own clock."""
    notebook = nbformat.read(course / "submitted" / "student0" / unit / f"{unit}.ipynb", 4)
    folder = {"metadata": {"path": course / "release" / unit}}
    NotebookClient(notebook, allow_errors=True, resources=folder).execute()
    checks = (cell for cell in notebook.cells if cell.source.startswith('check("'))
    times = [cell.metadata.execution for cell in checks if "Right" in str(cell.outputs)]
    spans = [
        [datetime.fromisoformat(t[f"iopub.status.{s}"]) for s in ("busy", "idle")] for t in times
    ]
    return max((end - start).total_seconds() for start, end in spans)


@click.command()
@click.option("--students", default=10, show_default=True)
def main(students: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        ours, theirs = Path(name, "ours"), Path(name, "theirs")
        timed(Path(name), ["autograder", "init", "ours"])
        others = {"`build`, all nine": timed(ours, ["autograder", "build"]).seconds}
        units = sorted(path.name for path in (ours / "release").iterdir())
        for unit in units:
            _hand_in(ours, unit, students)
        shutil.copytree(ours, theirs)
        (theirs / "nbgrader_config.py").write_text("c = get_config()\n")  # none of our hooks

        heading(f"{students} submissions", "Ours, s", "nbgrader, s", "Ratio")
        for unit in units:
            compare(unit, ours, theirs, unit)

        for command in (["report"], ["export", "-o", "grades.csv"], ["check"]):
            timing = timed(ours, ["autograder", *command, units[0]])
            others[f"`{command[0]} {units[0]}`"] = timing.seconds
        others["`check`, all nine"] = timed(ours, ["autograder", "check"]).seconds
        others["`demo`"] = timed(Path(name), ["autograder", "demo"]).seconds
        others["A student's slowest check of a right answer"] = max(
            _slowest_visible_check(ours, u) for u in units
        )
        heading("Work", "Seconds")
        for label, seconds in others.items():
            row(label, seconds)


if __name__ == "__main__":
    main()
