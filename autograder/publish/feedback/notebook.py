"""Feedback as a notebook, for an LMS that hands it back under the name of the student's own."""

import json
import re

from ...cells import Cell, Json
from ...course.assignment import Assignment, Master
from ...course.folder import Course
from ...record.results import NotebookResult, Question, Result
from ...words import number


def feedback_notebook(course: Course, assignment: Assignment, result: Result) -> bytes:
    cells = [_markdown(_summary(assignment, result))]
    for master in assignment.masters:
        path = course.autograded(result.student, assignment.name) / f"{master.name}.ipynb"
        for content in json.loads(path.read_bytes())["cells"] if path.exists() else []:
            cells += _annotated(master, content, result.notebooks[master.name])
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {k: v for k, v in assignment.masters[0].metadata.items() if k == "kernelspec"},
        "cells": [cell | {"id": f"cell-{i}", "metadata": {}} for i, cell in enumerate(cells)],
    }
    return json.dumps(notebook, indent=1).encode()


def _summary(assignment: Assignment, result: Result) -> str:
    lines = [
        f"# Feedback on {assignment.name}: {number(result.score)} / {number(assignment.points)}",
        "\nThis is a marked copy. Keep it apart from your own notebook, which has the same name.\n",
    ]
    if result.status == "needs-manual":
        lines.append("This is your total so far. Some answers are waiting to be marked.\n")
    if result.penalty:
        lines.append(f"A late penalty of {number(result.penalty)} has been taken off.\n")
    lines += ["| Question | Mark |", "| --- | --- |"]
    lines += [f"| `{q.name}` | {_mark(q)} |" for q in result.questions if q.points]
    if repairs := [repair for notebook in result.notebooks.values() for repair in notebook.repairs]:
        lines += ["\nWhat we did in order to grade your notebook:", _quoted("\n".join(repairs))]
    return "\n".join(lines)


def _annotated(master: Master, content: Json, marks: NotebookResult) -> list[Json]:
    cell = Cell.from_json(content)
    released = master.by_grade_id.get(cell.grade_id)
    cells = [content]
    if released and released.is_locked:  # as released, and with no output, so nothing is hidden
        cells = [content | {"source": released.source}]
        cells[0] |= {"outputs": [], "execution_count": None} if cell.kind == "code" else {}
    elif cell.is_locked:
        return []
    for question in marks.questions:
        if question.name == cell.grade_id and question.points:
            lost = question.score is not None and question.score < question.points
            reason = _quoted(question.explanation) if lost and question.explanation else ""
            cells.append(_markdown(f"### Mark for `{question.name}`: {_mark(question)}\n{reason}"))
    if comment := marks.comments.get(cell.grade_id):
        cells.append(_markdown(f"**Marker's comment**\n{_quoted(comment)}"))
    return cells


def _mark(question: Question) -> str:
    if question.score is None:
        return "not marked yet"
    return f"{number(question.score)} / {number(question.points)}"


def _quoted(text: str) -> str:
    """In a fence that nothing in the text can close."""
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"\n{fence}text\n{text}\n{fence}"


def _markdown(source: str) -> Json:
    return {"cell_type": "markdown", "source": source}
