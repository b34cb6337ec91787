"""As in nbgrader, an assignment's notebooks run in turn, and find what earlier ones left."""

import json
from dataclasses import dataclass
from pathlib import Path

from ..cells import Json
from ..course.assignment import Assignment, Master
from ..intake.folder import read_submission
from ..restore import Restored, with_answers
from .outputs import CellRun
from .run import NotebookRunner


@dataclass(frozen=True)
class Turn:
    runs: dict[int, CellRun]  # by index in the notebook that ran
    tests: dict[str, CellRun]  # by id
    left: dict[str, bytes]  # for later notebooks: this one, and the files that it wrote


def released_notebooks(assignment: Assignment) -> dict[str, bytes]:
    """What one notebook finds of the others before their turn."""
    masters = assignment.masters if len(assignment.masters) > 1 else ()
    return {f"{m.name}.ipynb": _as_file(m, with_answers(m, {})) for m in masters}


def take_turn(
    runner: NotebookRunner,
    assignment: Assignment,
    master: Master,
    notebook: Restored,
    files: dict[str, bytes],
) -> Turn:
    left: dict[str, bytes] = {}

    def collect(folder: Path) -> None:
        if master is not assignment.masters[-1]:
            found = read_submission(folder, ignore=[]).files
            left.clear()  # of a kernel that had to be replaced
            left.update({name: data for name, data in found.items() if files.get(name) != data})
            left[f"{master.name}.ipynb"] = _as_file(master, notebook)

    runs = runner.run(notebook.steps, master.kernelspec, files, collect)
    cells = {index: notebook.cells[index].cell for index in runs}
    return Turn(runs, {c.grade_id: runs[i] for i, c in cells.items() if c.is_test}, left)


def _as_file(master: Master, notebook: Restored) -> bytes:
    """For `%run`. It has no hidden tests, whose failure would end that run and show their text."""
    cells = (
        p.cell if p.role == "student" else master.by_grade_id.get(p.cell.grade_id, p.cell)
        for p in notebook.cells
    )
    ran: Json = {"code": {"outputs": [], "execution_count": None}}
    written = [
        {"cell_type": c.kind, "source": c.source, "metadata": {}, **ran.get(c.kind, {})}
        for c in cells
    ]
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": written}
    ).encode()
