"""Counts how often a student's check finds the cause of a mistake that its author never saw.

Run `python -m benchmarks.causes`. With --show it prints each verdict beside the true cause, since
only a reader can tell whether a mistake was rightly named.
"""

import re
import shutil
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import click
import nbformat
from nbclient import NotebookClient

from .measure import heading, row

ROOT = Path(__file__).parents[1]
ANSWERS = Path(__file__).with_name("unseen_answers.toml")


def _checked(unit: str, answers: list[dict[str, Any]]) -> Iterator[tuple[str, float]]:
    """What each is told in the released notebook, where every other answer is right."""
    notebook = nbformat.read(ROOT / "release" / unit / f"{unit}.ipynb", 4)
    source = {
        c.id: c.source for c in nbformat.read(ROOT / "source" / unit / f"{unit}.ipynb", 4).cells
    }
    solutions = {}
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            solutions[cell.metadata.nbgrader.grade_id] = cell.source = source[cell.id]
    checks = []
    for answer in answers:
        name = answer["question"]
        codes = (answer["code"].strip(), f'check("{name}")', solutions[f"{name}_answer"])
        notebook.cells += [nbformat.v4.new_code_cell(code) for code in codes]
        checks.append(notebook.cells[-2])
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(ROOT / "release" / unit, Path(scratch, unit))
        NotebookClient(
            notebook, allow_errors=True, resources={"metadata": {"path": folder}}
        ).execute()
    for cell in checks:
        times = cell.metadata.execution
        start, end = (datetime.fromisoformat(times[f"iopub.status.{s}"]) for s in ("busy", "idle"))
        yield (
            "".join(each.get("evalue", "") for each in cell.outputs),
            (end - start).total_seconds(),
        )


def _kind(told: str, lines_at_fault: list[int]) -> str:
    lines = {int(number) for number in re.findall(r"at line (\d+)", told)}
    if not told:
        return "Passed"
    if "It looks as if" in told:
        return "A named cause"
    if lines:
        return "The true line" if lines & set(lines_at_fault) else "Another line"
    return "What is wrong with the result" if "The trouble" in told else "Only the example"


@click.command()
@click.option("--show", is_flag=True)
def main(show: bool) -> None:
    answers = tomllib.loads(ANSWERS.read_text(encoding="utf-8"))["wrong"]
    kinds, seconds = Counter[str](), []
    for unit in sorted({answer["unit"] for answer in answers}):
        own = [answer for answer in answers if answer["unit"] == unit]
        for answer, (told, taken) in zip(own, _checked(unit, own), strict=True):
            kinds[_kind(told, answer["lines"])] += 1
            seconds.append(taken)
            if show:
                print(f"True cause: {answer['cause']}\n{told}\n")
    heading("Told", "Answers")
    for kind, number in kinds.most_common():
        row(kind, str(number))
    print(f"Median {sorted(seconds)[len(seconds) // 2]:.2f} s, slowest {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
