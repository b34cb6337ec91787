"""An assignment's late policy, from `c.Autograder.late`."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import Connection, Table, func, select

from .cells import Json
from .course.folder import QUIET_LOG, TIMESTAMP_FILE, Course
from .errors import CannotStart
from .gradebook.facts import read_facts, write_facts
from .gradebook.hand_ins import HandIn, read_hand_ins
from .lms.systems import CANVAS, MOODLE

_KEYS = ("due", "grace_minutes", "percent_per_day", "cap_percent", "extensions")
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.]*) ?([+-][\d:]+|Z)? ?(\S*)")


@dataclass(frozen=True)
class LatePolicy:
    due: datetime
    grace: timedelta
    percent_per_day: float | None  # None leaves the amount to the course's nbgrader plugin
    cap_percent: float
    extensions: dict[str, timedelta]

    def percent_off(self, late: timedelta) -> float:
        """Each day, or part of one, counts from the end of the grace period."""
        days = max(0, math.ceil((late - self.grace) / timedelta(days=1)))
        return min(self.cap_percent, days * (self.percent_per_day or 0))


def in_utc(moment: datetime) -> datetime:
    """As nbgrader stores times: in UTC, with the zone left off."""
    return moment.astimezone(UTC).replace(tzinfo=None)


def lms_zone(course: Course, assignment: str) -> tzinfo | None:
    """The zone of the LMS's clock, if the course says."""
    policy = late_policy(course, assignment)
    return _course_zone(course) or (policy.due.tzinfo if policy else None)


def late_policy(course: Course, assignment: str) -> LatePolicy | None:
    for name in course.settings.late:
        if not course.source(str(name)).is_dir():
            known = ", ".join(course.assignments())
            raise _fault(f"late names {name!r}, which is not an assignment. Choose from: {known}")
    if (fields := course.settings.late.get(assignment)) is None:
        return None
    zone = _course_zone(course)
    try:
        return _policy(fields, zone)
    except (ValueError, OverflowError) as error:
        raise _fault(f"late[{assignment!r}]: {error}") from None


def _policy(fields: Any, zone: tzinfo | None) -> LatePolicy:
    if not isinstance(fields, dict) or "due" not in fields:
        raise ValueError('it needs a due date, as in {"due": "2027-01-31 17:00 Europe/London"}')
    if unknown := [key for key in fields if key not in _KEYS]:
        raise ValueError(f"{unknown[0]!r} is not a setting. Choose from: {', '.join(_KEYS)}")
    due = _moment(fields["due"], zone)
    rate, extensions = fields.get("percent_per_day"), fields.get("extensions", {})
    if not isinstance(extensions, dict):
        raise ValueError('write extensions as {"STUDENT": DAYS} or {"STUDENT": "NEW DUE DATE"}')
    return LatePolicy(
        due,
        timedelta(minutes=_amount("grace_minutes", fields.get("grace_minutes", 0))),
        None if rate is None else _amount("percent_per_day", rate, 100),
        _amount("cap_percent", fields.get("cap_percent", 100), 100),
        {str(student): _extension(due, str(student), v) for student, v in extensions.items()},
    )


def _extension(due: datetime, student: str, value: Any) -> timedelta:
    if isinstance(value, str | datetime):
        until = _moment(value, due.tzinfo)
    else:  # days by the calendar, so the hour stays when the clocks change
        until = due + timedelta(days=_amount(f"the extension of {student}, in days,", value))
    if until < due:
        raise ValueError(f"the extension of {student} ends before the due date")
    return in_utc(until) - in_utc(due)


def _amount(name: str, value: Any, most: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
        span = "0 or more" if math.isinf(most) else f"from 0 to {most}"
        raise ValueError(f"{name} must be a number, {span}, and not {value!r}")
    return float(value)


def _moment(value: Any, zone: tzinfo | None) -> datetime:
    moment = value if isinstance(value, datetime) else None
    if not moment and (match := _MOMENT.fullmatch(" ".join(str(value).split()))):
        zone = _zone(match[3]) if match[3] else zone
        with suppress(ValueError):
            moment = datetime.fromisoformat(match[1] + (match[2] or ""))
    if not moment:
        raise ValueError(f"write {str(value)!r} in the form '2027-01-31 17:00 Europe/London'")
    if not (moment.tzinfo or zone):
        raise ValueError(f"{str(value)!r} has no time zone. Add one, such as Europe/London")
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _zone(name: str) -> tzinfo:
    # A short name such as EST or CET is either ambiguous or blind to summer time.
    if "/" in name or name == "UTC":
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(name)
    raise ValueError(f"{name!r} is not a time zone. Use UTC or a name such as America/New_York")


def _course_zone(course: Course) -> tzinfo | None:
    try:
        return _zone(course.settings.time_zone) if course.settings.time_zone else None
    except ValueError as error:
        raise _fault(f"time_zone: {error}") from None


def _fault(problem: str) -> CannotStart:
    return CannotStart(f"In nbgrader_config.py, c.Autograder.{problem}.")


_ASSIGNMENTS: Table = api.Assignment.__table__
_SUBMISSIONS: Table = api.SubmittedAssignment.__table__
# The world's clocks run from 14 hours ahead of UTC to 12 behind.
_FURTHEST_AHEAD, _ALL_ZONES = timedelta(hours=14), timedelta(hours=26)


@dataclass(frozen=True)
class Lateness:
    late_by: timedelta = timedelta()  # after the student's own due date; none within the grace
    doubt: str = ""  # why it cannot be told, in which case the student has the benefit


def apply_late_penalties(
    course: Course, gradebook: api.Gradebook, assignment: str, students: set[str]
) -> dict[str, Lateness]:
    """Worked out afresh each time, since marks, due dates and extensions change after grading."""
    policy, zone = late_policy(course, assignment), lms_zone(course, assignment)
    grace = policy.grace if policy else timedelta()
    gradebook.db.commit()
    with gradebook.engine.begin() as connection:
        key, due = _write_policy(connection, assignment, policy)
        hand_ins = read_hand_ins(connection, assignment)
        found, late = {}, {}
        for row in connection.execute(_SUBMISSIONS.select().filter_by(assignment_id=key)).all():
            if (student := row.student_id) not in students:
                continue
            hand_in, time = hand_ins.get(student), row.timestamp
            deadline = due and due + (row.extension or timedelta())
            doubt = "" if time else _why_no_time(hand_in, deadline)
            if hand_in and hand_in.time and _is_untouched(course, assignment, student, hand_in):
                time, doubt = _lms_time(hand_in, zone, deadline and deadline + grace)
            if time != row.timestamp:
                connection.execute(_SUBMISSIONS.update().filter_by(id=row.id), {"timestamp": time})
            late_by = time - deadline if time and deadline else timedelta()
            found[student] = Lateness(late_by if late_by > grace else timedelta(), doubt)
            late[student] = found[student].late_by
        write_penalties(connection, course, assignment, policy, late)
    return found


def is_under_policy(course: Course, connection: Connection, assignment: str) -> bool:
    """Whether our policy is set, or has yet to be undone."""
    return assignment in course.settings.late or bool(read_facts(connection, assignment, "late"))


def _write_policy(
    connection: Connection, assignment: str, policy: LatePolicy | None
) -> tuple[str, datetime | None]:
    """Returns the assignment's key and due date. What a policy replaces comes back when it goes."""
    row = connection.execute(_ASSIGNMENTS.select().filter_by(name=assignment)).one()
    replaced = read_facts(connection, assignment, "late").get("replaced")
    if not (policy or replaced):
        return row.id, row.duedate
    replaced = replaced or {"due": row.duedate and row.duedate.isoformat(), "extensions": {}}
    due = replaced["due"] and datetime.fromisoformat(replaced["due"])
    due = in_utc(policy.due) if policy else due
    connection.execute(_ASSIGNMENTS.update().filter_by(id=row.id), {"duedate": due})
    wanted, before = policy.extensions if policy else {}, replaced["extensions"]
    submissions = _SUBMISSIONS.select().filter_by(assignment_id=row.id)
    for submission in connection.execute(submissions).all():
        student, extension = submission.student_id, submission.extension
        if student in wanted:
            before.setdefault(student, extension.total_seconds() if extension else 0)
            extension = wanted[student]
        elif student in before:
            extension = timedelta(seconds=before.pop(student)) or None
        if extension != submission.extension:
            update = _SUBMISSIONS.update().filter_by(id=submission.id)
            connection.execute(update, {"extension": extension})
    write_facts(connection, assignment, "late", {"replaced": replaced if policy else None})
    return row.id, due


def _is_untouched(course: Course, assignment: str, student: str, hand_in: HandIn) -> bool:
    """A time that a person has written in timestamp.txt beats the LMS's."""
    path = course.submitted(student, assignment) / TIMESTAMP_FILE
    return not path.is_file() or path.read_bytes().strip() == hand_in.stamp.encode()


def _lms_time(
    hand_in: HandIn, zone: tzinfo | None, deadline: datetime | None
) -> tuple[datetime, str]:
    time = datetime.fromisoformat(hand_in.time)
    if zone or not deadline:
        return in_utc(time.replace(tzinfo=zone)) if zone else time, ""
    earliest = time - _FURTHEST_AHEAD
    doubt = "Its time has no zone, so the earliest possible was used. Set c.Autograder.time_zone."
    return earliest, doubt if earliest + _ALL_ZONES > deadline else ""


def _why_no_time(hand_in: HandIn | None, deadline: datetime | None) -> str:
    if hand_in and hand_in.flagged_late:
        return f"{hand_in.system} marks it late but gives no time, so nothing was deducted here."
    if not deadline or (hand_in and hand_in.system == CANVAS):  # Canvas found it on time
        return ""
    advice = " Give `grade` the --worksheet." if hand_in and hand_in.system == MOODLE else ""
    return f"It has no submission time, so nothing was deducted.{advice}"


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
