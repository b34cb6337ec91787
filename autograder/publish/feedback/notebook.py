"""Feedback as a notebook, for an LMS that hands it back under the name of the student's own."""

import re
from collections.abc import Iterator

from ...cells import FEEDBACK_CELL, NEXT_NOTEBOOK, Cell, Json, notebook_json
from ...course.assignment import Assignment
from ...course.folder import Course
from ...results import Question, Result
from ...words import number
from .shown import Shown, shown_cells
from .working import late_working, markers_changes


def feedback_notebook(course: Course, assignment: Assignment, result: Result) -> bytes:
    cells = [_markdown(_summary(assignment, result))]
    for master in assignment.masters:
        if master is not assignment.masters[0]:
            cells.append(Cell("markdown", f"{NEXT_NOTEBOOK}\n\n# {master.name}").to_json())
        for shown in shown_cells(course, assignment, master, result):
            cells += _annotated(shown)
    kernelspec = assignment.masters[0].kernelspec
    return notebook_json(cells, {"kernelspec": kernelspec} if kernelspec else {})


def _summary(assignment: Assignment, result: Result) -> str:
    lines = [
        f"# Feedback on {assignment.name}: {number(result.score)} / {number(assignment.points)}",
        "\nThis is a marked copy. Keep it apart from your own notebook, which has the same name.\n",
    ]
    if result.status == "needs-manual":
        lines.append("This is your total so far. Some answers are waiting to be marked.\n")
    workings = (late_working(marks, result.lateness) for marks in result.notebooks.values())
    lines += [f"{working}\n" for working in workings if working]
    lines += ["| Question | Mark |", "| --- | --- |"]
    questions = (question for question in result.questions if question.counts)
    labels = ((assignment.label(q.notebook, q.title).replace("|", "/"), q) for q in questions)
    lines += [f"| `{label}` | {_mark(question)} |" for label, question in labels]
    if repairs := [repair for notebook in result.notebooks.values() for repair in notebook.repairs]:
        lines += ["\nWhat we did in order to grade your notebook:", _quoted("\n".join(repairs))]
    return "\n".join(lines)


def _annotated(shown: Shown) -> Iterator[Json]:
    yield shown.cell.to_json(shown.outputs)
    if question := shown.question:
        reasons = "\n".join(filter(None, [question.why_lost, *markers_changes(question)]))
        reason = _quoted(reasons) if reasons else ""
        yield _markdown(f"### Mark for `{question.title}`: {_mark(question)}\n{reason}")
        if question.items:
            lines = (f"{item.outcome}: {item.words}" for item in question.items)
            yield _markdown(_quoted("\n".join(lines)))
    if shown.comment:
        yield _markdown(f"**Marker's comment**\n{_quoted(shown.comment)}")


def _mark(question: Question) -> str:
    if question.score is None:
        return "not marked yet"
    return f"{number(question.score)} / {number(question.points)}"


def _quoted(text: str) -> str:
    """In a fence that nothing in the text can close."""
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"\n{fence}text\n{text}\n{fence}"


def _markdown(source: str) -> Json:
    return Cell("markdown", f"{FEEDBACK_CELL}\n\n{source}").to_json()
