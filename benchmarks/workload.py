"""The benchmark's course: eight questions on a table, and a class whose work all differs."""

import json
import random
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

NAME = "bench"
_GIVEN = """import numpy as np
from datascience import Table
import matplotlib.pyplot as plt
%matplotlib inline
"""
# name, arguments, a right body, a wrong body, a test
_QUESTIONS = [
    ("units", "v", "(v - v.mean()) / v.std()", "v - v.mean()", "units(x).std(), 1"),
    (
        "corr",
        "a, b",
        "np.mean(units(a) * units(b))",
        "np.mean(a * b)",
        "corr(x, y), np.corrcoef(x, y)[0, 1]",
    ),
    (
        "slope",
        "a, b",
        "corr(a, b) * b.std() / a.std()",
        "corr(a, b)",
        "slope(x, y), np.polyfit(x, y, 1)[0]",
    ),
    (
        "intercept",
        "a, b",
        "b.mean() - slope(a, b) * a.mean()",
        "0",
        "intercept(x, y), np.polyfit(x, y, 1)[1]",
    ),
    (
        "rmse",
        "a, b",
        "np.sqrt(np.mean((a - b) ** 2))",
        "np.mean((a - b) ** 2)",
        "rmse(x, x + 3), 3",
    ),
    ("misses", "a, b", "b - np.polyval(np.polyfit(a, b, 1), a)", "b - a", "misses(x, y).sum(), 0"),
    (
        "tallest",
        "t",
        "t.sort('y', descending=True).column('y')[0]",
        "t.column('y')[0]",
        "tallest(data), y.max()",
    ),
    (
        "count",
        "t",
        "t.where('x', lambda v: v > 50).num_rows",
        "t.num_rows",
        "count(data), (x > 50).sum()",
    ),
]
TESTS = {name: f"assert np.isclose({test})" for name, *_, test in _QUESTIONS}
_PLOTS = [
    "data.scatter('x', 'y', color='C{colour}')\nplt.title('Student {number}');",
    "plt.scatter(x, y, s={size})\nplt.plot(x, {tilt} * x - 50)\nplt.xlabel('x {number}');",
    "plt.hist(y - {tilt} * x, bins={size})\nplt.ylabel('count {number}');",
]


def _cell(source: str, name: str, points: int | None = None) -> NotebookNode:
    is_test = points is not None
    labels = {"grade_id": name, "schema_version": 3, "grade": is_test, "locked": is_test}
    labels |= {"solution": not is_test} | ({"points": points} if points else {})
    cell: NotebookNode = v4.new_code_cell(source, metadata={"nbgrader": labels})
    return cell


def _notebook(number: int, plots: bool, is_source: bool) -> NotebookNode:
    chance = random.Random(number)
    data = (
        f"rng = np.random.default_rng({number})\nx = rng.uniform(0, 100, {100 + number % 50})\n"
        "y = 2.5 * x - 50 + rng.normal(0, 15, len(x))\ndata = Table().with_columns('x', x, 'y', y)"
    )
    cells = [v4.new_code_cell(_GIVEN), _cell(data, "data")]
    for name, arguments, right, wrong, _ in _QUESTIONS:
        body = right if is_source or chance.random() < 0.9 else wrong
        answer = (
            f"def {name}({arguments}):\n    result_{number} = {body}\n    return result_{number}"
        )
        cells += [
            v4.new_markdown_cell(f"Write `{name}({arguments})`."),
            _cell(answer, f"{name}_answer"),
            _cell(TESTS[name], name, points=1),
        ]
    for index, plot in enumerate(_PLOTS if plots else ()):
        choices = {
            "colour": number % 10,
            "size": chance.randint(8, 30),
            "tilt": chance.uniform(2, 3),
        }
        cells.append(_cell(plot.format(number=number, **choices), f"plot_{index}"))
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook: NotebookNode = v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec})
    return notebook


def write_course(root: Path, students: int, plots: bool) -> None:
    (root / "source" / NAME).mkdir(parents=True)
    (root / "nbgrader_config.py").write_text("c = get_config()\n")
    nbformat.write(_notebook(0, plots, is_source=True), root / "source" / NAME / f"{NAME}.ipynb")
    for number in range(1, students + 1):
        folder = root / "submitted" / f"student{number:04}" / NAME
        folder.mkdir(parents=True)
        notebook = _notebook(number, plots, is_source=False)
        (folder / f"{NAME}.ipynb").write_text(json.dumps(notebook, indent=1))
