"""Keeps nbgrader's due date, times and extensions in step with the late policy."""

from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from nbgrader import api
from sqlalchemy import Connection, Table

from ..course.facts import read_facts, write_facts
from ..course.folder import TIMESTAMP_FILE, Course
from ..course.late_policy import LatePolicy, in_utc, late_policy, lms_zone
from ..download.hand_ins import HandIn, read_hand_ins
from ..lms.systems import CANVAS, MOODLE
from .penalties import write_penalties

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
