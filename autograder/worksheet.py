"""What an LMS's grade file tells of the work that its download does not: times, and groups."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo

from .errors import CannotStart
from .lms.grade_file import GradeFile
from .lms.protocol import HandIn, Identity
from .lms.roster import Roster
from .lms.systems import SYSTEMS


@dataclass
class News:
    changed: dict[str, HandIn] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)  # why a time was not read, by student
    resubmitted: set[str] = field(default_factory=set)  # since their work was taken in


def require_times(file: GradeFile) -> None:
    if "submitted" not in file.roles:
        raise CannotStart(
            f"{file.path} has no column of submission times. Use the grading worksheet."
        )


def read_news(
    file: GradeFile, hand_ins: dict[str, HandIn], zone: tzinfo | None, trust: bool
) -> News:
    """Unless told to `trust` it, doubt a time that is later than the work we hold."""
    lms, roster, news = SYSTEMS[file.system], Roster(file), News()
    for student, old in hand_ins.items():
        if old.system != file.system:
            continue
        group = lms.group_rows(roster, old)
        new = replace(old, members=[file.lms_id(row) for row in group] or old.members)
        rows = group or lms.own_rows(roster, Identity(student=student), old)
        try:
            time = lms.submission_time(file, rows[-1]) if rows else None
        except ValueError as cause:
            time = None
            if not old.time:
                news.unreadable[student] = (
                    f"The time {file.cell(rows[-1], 'submitted')!r} was not used: {cause}. "
                    f"Use the file as {file.system} wrote it."
                )
        if time and not trust and _is_after_download(time, old, zone):
            news.resubmitted.add(student)
        elif time and (trust or not old.time):
            new = replace(new, time=time.isoformat())
        if new != old:
            news.changed[student] = new
    return news


def _is_after_download(time: datetime, hand_in: HandIn, zone: tzinfo | None) -> bool:
    taken = datetime.fromisoformat(hand_in.taken)
    if zone and taken < time.replace(tzinfo=zone) <= datetime.now(UTC):
        return True
    return bool(hand_in.time) and time.replace(second=0) > datetime.fromisoformat(hand_in.time)
