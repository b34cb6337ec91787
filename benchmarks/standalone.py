"""Runs each of the site's notebooks alone, in a bare Python, and grades what comes back.

Run `make standalone`. It needs the network, and stops at the first thing that does not hold.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from autograder.course.assignment import answers_in, read_cells

from .measure import heading, row, timed

# Older than our own, as a hosted notebook's are.
_BARE = "numpy==2.0.2 scipy==1.16.0 pandas==2.2.2 matplotlib==3.10.0 ipython==7.34.0 ipykernel<7"
_WATCH = """\
import matplotlib.pyplot, numpy.testing, sys  # on import, the first two ask about the machine
_started = []
def _note(event, details, started=_started):
    if event in ("subprocess.Popen", "os.fork", "os.system", "_thread.start_new_thread"):
        started.append((event, details))
sys.addaudithook(_note)"""


def _bare_python(folder: Path) -> Path:
    python = folder / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *_BARE.split()], check=True)
    kernel = [str(python), "-m", "ipykernel", "install", "--sys-prefix", "--name", "bare"]
    subprocess.run(kernel, check=True, capture_output=True)
    os.environ["JUPYTER_PATH"] = str(folder / "share" / "jupyter")
    return python


def _solved(path: Path, source: Path) -> NotebookNode:
    notebook: NotebookNode = nbformat.read(path, 4)
    answers = answers_in(read_cells(source)[0])
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    return notebook


def _run_alone(notebook: NotebookNode, python: Path) -> float:
    """It fails if a cell does, or if any cell after the first starts a thread or a process."""
    uninstall = [str(python), "-m", "pip", "uninstall", "--yes", "datascience"]
    subprocess.run(uninstall, check=True, capture_output=True)
    notebook.cells.insert(1, nbformat.v4.new_code_cell(_WATCH))
    notebook.cells.append(nbformat.v4.new_code_cell("assert not _started, _started"))
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as empty:
        NotebookClient(notebook, kernel_name="bare").execute(cwd=empty)
    del notebook.cells[1], notebook.cells[-1]
    return time.perf_counter() - start


def _marks(course: Path, unit: str, work: dict[str, NotebookNode]) -> list[str]:
    for student, notebook in work.items():
        folder = course / "submitted" / student / unit
        folder.mkdir(parents=True)
        (folder / f"{unit}.ipynb").write_text(json.dumps(notebook))
    timed(course, ["autograder", "grade", unit])
    timed(course, ["autograder", "export", unit, "-o", "grades.csv"])
    with (course / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = {line.pop("student"): line for line in csv.DictReader(file)}
    if any(rows[student] != rows["released"] for student in work):
        sys.exit(f"The marks differ: {rows}")
    return [rows[student]["score"] for student in work]


def _without_metadata(notebook: NotebookNode) -> NotebookNode:
    cells = [{**cell, "metadata": {}, "id": f"new{n}"} for n, cell in enumerate(notebook.cells)]
    return NotebookNode({**notebook, "metadata": {}, "cells": cells})


@click.command()
@click.argument("units", nargs=-1)
def main(units: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        python, course = _bare_python(Path(scratch, "python")), Path(scratch, "course")
        timed(Path(scratch), ["autograder", "init", "course"])
        timed(course, ["autograder", "site", *units, "-o", "site"])
        heading("Notebook", "Run All, s", "Marks as released", "From the site", "With no metadata")
        for path in sorted(course.glob("site/notebooks/*/*.ipynb")):
            unit = path.parent.name
            if path.stem != unit:
                row(path.stem, _run_alone(nbformat.read(path, 4), python), "", "", "")
                continue
            source = course / "source" / unit / path.name
            released = _solved(course / "release" / unit / path.name, source)
            alone = _solved(path, source)
            seconds = _run_alone(alone, python)
            work = {"released": released, "alone": alone, "bare": _without_metadata(alone)}
            row(path.stem, seconds, *_marks(course, unit, work))


if __name__ == "__main__":
    main()
