"""Turns lateness into each notebook's penalty, by our policy or the course's nbgrader plugin."""

from datetime import timedelta
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import Connection, Table, func, select

from ..course.facts import read_facts, write_facts
from ..course.folder import QUIET_LOG, Course
from ..course.late_policy import LatePolicy

_NOTEBOOKS: Table = api.SubmittedNotebook.__table__
# By notebook row: {"seconds": how late it was, "ours": the penalty that we wrote}.
_TOPIC = "penalty"


def write_penalties(
    connection: Connection,
    course: Course,
    assignment: str,
    policy: LatePolicy | None,
    late: dict[str, timedelta],
) -> None:
    """With no policy, a penalty that is not ours stays for as long as the work is just as late."""
    plugins = AssignLatePenalties(config=course.config, log=QUIET_LOG)
    plugins.init_plugin()
    before = read_facts(connection, assignment, _TOPIC)
    after: dict[str, dict[str, float | None]] = {}
    for row in _scored_notebooks(connection, assignment):
        if (late_by := late.get(row.student_id)) is None:
            continue
        seconds, stored, penalty = late_by.total_seconds(), row.late_submission_penalty, None
        last = before.get(row.id, {"ours": stored})
        is_anothers = "ours" not in last or last["ours"] != stored
        if is_anothers and not policy and last.get("seconds", seconds) == seconds:
            after[row.id] = {"seconds": seconds}
            continue
        if late_by and policy and policy.percent_per_day is not None:
            penalty = round(row.score * policy.percent_off(late_by) / 100, 4)
        elif late_by:
            penalty = plugins.plugin_inst.late_submission_penalty(
                row.student_id, row.score, seconds
            )
        penalty = penalty and float(max(0, min(penalty, row.score)))
        after[row.id] = {"seconds": seconds, "ours": penalty}
        if penalty != stored:
            update = _NOTEBOOKS.update().filter_by(id=row.id)
            connection.execute(update, {"late_submission_penalty": penalty})
    changed = {key: fact for key, fact in after.items() if fact != before.get(key)}
    write_facts(connection, assignment, _TOPIC, changed)


def inherit_penalty(connection: Connection, assignment: str, notebook_row: str) -> None:
    """For work that plain nbgrader graded, whose mark the student may already have."""
    write_facts(connection, assignment, _TOPIC, {notebook_row: {}})


def _scored_notebooks(connection: Connection, assignment: str) -> list[Any]:
    """In one query. A notebook's own `score` would read every grade again each time."""
    submissions, assignments = api.SubmittedAssignment.__table__, api.Assignment.__table__
    columns = (_NOTEBOOKS.c.id, _NOTEBOOKS.c.late_submission_penalty, submissions.c.student_id)
    query = (
        select(*columns, func.sum(api.Grade.score).label("score"))
        .join_from(api.Grade.__table__, _NOTEBOOKS)
        .join(submissions)
        .join(assignments)
        .where(assignments.c.name == assignment)
        .group_by(*columns)
    )
    return list(connection.execute(query))
