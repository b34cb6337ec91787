"""Submission times from Moodle's grading worksheet, since its download has none."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo

from nbgrader.api import Gradebook

from .errors import CannotStart
from .gradebook.hand_ins import HandIn, read_hand_ins, write_hand_ins
from .lms.grade_file import GradeFile
from .lms.roster import Roster
from .lms.systems import MOODLE
from .lms.times import is_day_first, read_time


@dataclass
class Times:
    added: int = 0
    unreadable: dict[str, str] = field(default_factory=dict)  # why, by student
    resubmitted: set[str] = field(default_factory=set)  # since their work was taken in


def require_times(file: GradeFile) -> None:
    if file.system != MOODLE or "submitted" not in file.roles:
        raise CannotStart(
            f"{file.path} has no column Last modified (submission). "
            "In the Moodle assignment, choose Download grading worksheet."
        )


def note_times(
    gradebook: Gradebook, assignment: str, file: GradeFile, zone: tzinfo | None, trust: bool
) -> Times:
    """Unless told to `trust` it, doubt a time that is later than the work we hold."""
    roster = Roster(file)
    day_first = is_day_first(file.cell(row, "submitted") for row in file.students)
    times, changed = Times(), {}
    with gradebook.engine.begin() as connection:
        for student, hand_in in read_hand_ins(connection, assignment).items():
            rows = roster.in_group(hand_in.name) or roster.with_lms_id(hand_in.lms_id)
            text = file.cell(rows[-1], "submitted") if rows and hand_in.system == MOODLE else ""
            if text in ("", "-"):
                continue
            try:
                time = read_time(text, day_first)
            except ValueError as cause:
                if not hand_in.time:
                    times.unreadable[student] = (
                        f"The worksheet's time {text!r} was not used: {cause}. "
                        "Use the worksheet as Moodle wrote it."
                    )
                continue
            if not trust and _is_after_download(time, hand_in, zone):
                times.resubmitted.add(student)
            elif time.isoformat() != hand_in.time and (trust or not hand_in.time):
                changed[student] = replace(hand_in, time=time.isoformat())
        write_hand_ins(connection, assignment, changed)
    times.added = len(changed)
    return times


def _is_after_download(time: datetime, hand_in: HandIn, zone: tzinfo | None) -> bool:
    taken = datetime.fromisoformat(hand_in.taken)
    if zone and taken < time.replace(tzinfo=zone) <= datetime.now(UTC):
        return True
    return bool(hand_in.time) and time.replace(second=0) > datetime.fromisoformat(hand_in.time)
