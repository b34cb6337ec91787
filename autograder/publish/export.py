"""The grades as a CSV file."""

import csv
import io
from pathlib import Path

from ..course.assignment import Assignment
from ..results import Result
from ..words import number

_FIXED = ("student", "score", "max_score", "status")


def as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell[:1] in ("\t", "\r") or cell.lstrip()[:1] in tuple("=+-@") else cell


def grades_csv(assignment: Assignment, results: list[Result]) -> bytes:
    with_marks = {(q.notebook, q.name) for r in results for q in r.questions if q.counts}
    cells = [
        (master.name, cell.grade_id)
        for master in assignment.masters
        for cell in master.cells
        if cell.points or (master.name, cell.grade_id) in with_marks
    ]
    headings = [f"{nb}/{q}" if q in _FIXED else assignment.label(nb, q) for nb, q in cells]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_FIXED, *map(as_text, headings)])
    for result in results:
        scores = {(q.notebook, q.name): q.score for q in result.questions}
        totals = [number(result.score), number(assignment.points)]
        marks = [number(scores.get(key)) for key in cells]
        writer.writerow([as_text(result.student), *totals, result.status, *marks])
    return text.getvalue().encode(errors="replace")


def is_grades_csv(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(100).startswith(",".join(_FIXED).encode())
