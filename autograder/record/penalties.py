"""Turns lateness into each notebook's penalty, by our policy or the course's nbgrader plugin."""

from datetime import timedelta
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import Connection, Table, func, select

from ..cells import Json
from ..course.facts import read_facts, write_facts
from ..course.folder import QUIET_LOG, Course
from ..course.late_policy import LatePolicy

_NOTEBOOKS: Table = api.SubmittedNotebook.__table__
# By notebook row. "written" is what we left there. "theirs" is a penalty from plain nbgrader or a
# person, which holds while the lateness is "seconds" and the automatic marks are "auto".
_TOPIC = "penalty"


def write_penalties(
    connection: Connection,
    course: Course,
    assignment: str,
    policy: LatePolicy | None,
    late: dict[str, timedelta],
) -> None:
    plugins = AssignLatePenalties(config=course.config, log=QUIET_LOG)
    plugins.init_plugin()
    before, changed = read_facts(connection, assignment, _TOPIC), {}
    for row in _scored_notebooks(connection, assignment):
        if (late_by := late.get(row.student_id)) is None:
            continue
        fact, seconds, penalty = dict(before.get(row.id, {})), late_by.total_seconds(), None
        if not _is_same(fact.get("written", row.penalty), row.penalty):
            fact = {"theirs": row.penalty, "seconds": seconds}
        if not policy:
            fact = {"seconds": seconds} | fact if _still_holds(fact, seconds, row.auto) else {}
        if "theirs" in fact and not policy:
            penalty = fact["theirs"]
        elif late_by and policy and policy.percent_per_day is not None:
            penalty = round(row.score * policy.percent_off(late_by) / 100, 4)
        elif late_by:
            amount = plugins.plugin_inst.late_submission_penalty(row.student_id, row.score, seconds)
            penalty = amount and float(max(0, min(amount, row.score)))
        if penalty != row.penalty:
            update = _NOTEBOOKS.update().filter_by(id=row.id)
            connection.execute(update, {"late_submission_penalty": penalty})
        if (fact := fact | {"written": penalty}) != before.get(row.id):
            changed[row.id] = fact
    write_facts(connection, assignment, _TOPIC, changed)


def inherit_penalties(connection: Connection, assignment: str, students: set[str]) -> None:
    """Notes what plain nbgrader took off, before we change it: the student may have that mark."""
    facts = {
        row.id: {"theirs": row.penalty} | ({"auto": row.auto} if row.penalty else {})
        for row in _scored_notebooks(connection, assignment, students)
        if row.penalty is not None and not read_facts(connection, assignment, _TOPIC, row.id)
    }
    write_facts(connection, assignment, _TOPIC, facts)


def _still_holds(fact: Json, seconds: float, auto: float | None) -> bool:
    is_as_late = fact["seconds"] == seconds if "seconds" in fact else seconds > 0
    return "theirs" in fact and is_as_late and _is_same(fact.get("auto", auto), auto)


def _is_same(first: float | None, second: float | None) -> bool:
    """Some databases keep only a few digits."""
    return first is second if first is None or second is None else abs(first - second) < 1e-3


def _scored_notebooks(
    connection: Connection, assignment: str, students: set[str] | None = None
) -> list[Any]:
    """In one query. A notebook's own `score` would read every grade again each time."""
    submissions, assignments = api.SubmittedAssignment.__table__, api.Assignment.__table__
    penalty, student = _NOTEBOOKS.c.late_submission_penalty, submissions.c.student_id
    sums = func.sum(api.Grade.score).label("score"), func.sum(api.Grade.auto_score).label("auto")
    query = (
        select(_NOTEBOOKS.c.id, student, penalty.label("penalty"), *sums)
        .join_from(api.Grade.__table__, _NOTEBOOKS)
        .join(submissions)
        .join(assignments)
        .where(assignments.c.name == assignment)
        .group_by(_NOTEBOOKS.c.id, student, penalty)
    )
    return list(
        connection.execute(query if students is None else query.where(student.in_(students)))
    )
