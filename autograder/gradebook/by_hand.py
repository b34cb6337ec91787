"""One mark for the whole of a held submission.

nbgrader keeps marks only by question, so the total is shared among the questions by their points.
What the shares replace is kept, and is put back if the mark is withdrawn.
"""

from datetime import datetime
from itertools import accumulate, pairwise
from typing import Any

from nbgrader import api
from sqlalchemy import Connection, select

from .decisions import Decision, Recorded, Version
from .facts import read_facts, write_facts
from .marking_log import WHOLE_WORK, Author, MarkingLog
from .records import ASSIGNMENTS, GRADES, NOTEBOOKS, STUDENTS, SUBMISSIONS, upsert

_TOPIC = "by-hand"
_REPLACED = ("manual_score", "extra_credit", "needs_manual_grade")


def hand_total(connection: Connection, assignment: str, student: str) -> float | None:
    if not (kept := read_facts(connection, assignment, _TOPIC).get(student)):
        return None
    shares = select(GRADES.c.manual_score).where(GRADES.c.id.in_(kept["grades"]))
    return round(float(sum(share or 0 for share in connection.scalars(shares))), 4)


def save_hand_mark(
    connection: Connection,
    assignment: str,
    student: str,
    handed_in: datetime | None,
    total: float | None,
) -> None:
    _restore(connection, assignment, student)
    if total is None:
        return
    assignment_id = connection.scalar(select(ASSIGNMENTS.c.id).filter_by(name=assignment))
    key = {"assignment_id": assignment_id, "student_id": student}
    is_new = not connection.scalar(select(SUBMISSIONS.c.id).filter_by(**key))
    upsert(connection, STUDENTS, {"id": student}, {})
    submission = upsert(connection, SUBMISSIONS, key, {"timestamp": handed_in})

    questions, replaced = _questions(connection, assignment_id), {}
    shares = _shares(total, [question.max_score for question in questions])
    for question, share in zip(questions, shares, strict=True):
        key = {"assignment_id": submission, "notebook_id": question.notebook_id}
        notebook = upsert(connection, NOTEBOOKS, key, {})
        grade = upsert(connection, GRADES, {"notebook_id": notebook, "cell_id": question.id}, {})
        row = connection.execute(GRADES.select().filter_by(id=grade)).one()
        replaced[grade] = {column: getattr(row, column) for column in _REPLACED}
        values = {"manual_score": share, "extra_credit": None, "needs_manual_grade": False}
        connection.execute(GRADES.update().filter_by(id=grade), values)
    kept = {"grades": replaced, "added": submission if is_new else None}
    write_facts(connection, assignment, _TOPIC, {student: kept})


def withdraw_hand_mark(connection: Connection, assignment: str, student: str) -> float | None:
    """For work that can be graded after all. Returns the mark that it had."""
    if (total := hand_total(connection, assignment, student)) is not None:
        _restore(connection, assignment, student)
        unmarked = Recorded(Decision(waiting=True), None, Version())
        MarkingLog(connection, assignment).add(WHOLE_WORK, student, Author("grade"), unmarked)
    return total


def _shares(total: float, points: list[float]) -> list[float]:
    """In 64ths, which floating point adds up exactly."""
    scale = total / (sum(points) or 1)
    so_far = [min(total, round(64 * scale * each) / 64) for each in accumulate(points[:-1])]
    return [after - before for before, after in pairwise([0, *so_far, total])][: len(points)]


def _restore(connection: Connection, assignment: str, student: str) -> None:
    if not (kept := read_facts(connection, assignment, _TOPIC).get(student)):
        return
    for grade, values in kept["grades"].items():
        connection.execute(GRADES.update().filter_by(id=grade), values)
    if submission := kept["added"]:  # left empty, nbgrader would read it as a zero
        notebooks = select(NOTEBOOKS.c.id).filter_by(assignment_id=submission)
        for table in (GRADES, api.Comment.__table__):
            connection.execute(table.delete().where(table.c.notebook_id.in_(notebooks)))
        connection.execute(NOTEBOOKS.delete().filter_by(assignment_id=submission))
        connection.execute(SUBMISSIONS.delete().filter_by(id=submission))
    write_facts(connection, assignment, _TOPIC, {student: None})


def _questions(connection: Connection, assignment_id: str | None) -> list[Any]:
    notebooks = select(api.Notebook.id).filter_by(assignment_id=assignment_id)
    return [
        row
        for kind in (api.GradeCell, api.TaskCell)
        for row in connection.execute(
            select(kind.id, kind.notebook_id, kind.max_score).where(kind.notebook_id.in_(notebooks))
        )
    ]
