"""Late work: the due date, each student's time, and the penalty.

The course's own policy holds if it has one for the assignment, and otherwise nbgrader's due date
and late plugin do. Nothing here writes but `LateRules.store`.
"""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc
from traitlets import Dict, Float, HasTraits, Instance, TraitError, Unicode, Union

from .course.folder import QUIET_LOG, TIMESTAMP_FILE, Course
from .errors import CannotStart, Held
from .gradebook.records import LateRecord, Records, StoredNotebook, StoredSubmission
from .lms.protocol import HandIn
from .lms.systems import SYSTEMS

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.]*) ?([+-][\d:]+|Z)? ?(\S*)")
# The world's clocks run from 14 hours ahead of UTC to 12 behind.
_FURTHEST_AHEAD, _ALL_ZONES = timedelta(hours=14), timedelta(hours=26)


class _Settings(HasTraits):
    """One assignment's entry in `c.Autograder.late`. Each `help` completes "must be"."""

    due = Union([Unicode(), Instance(datetime)], help="like '2027-01-31 17:00 Europe/London'")
    grace_minutes = Float(0, min=0, help="a number, 0 or more")
    percent_per_day = Float(None, allow_none=True, min=0, max=100, help="a number from 0 to 100")
    cap_percent = Float(100, min=0, max=100, help="a number from 0 to 100")
    extensions = Dict(
        Union([Float(min=0), Unicode(), Instance(datetime)]),
        help='like {"STUDENT": DAYS} or {"STUDENT": "NEW DUE DATE"}',
    )


@dataclass(frozen=True)
class LatePolicy:
    due: datetime
    grace: timedelta
    percent_per_day: float | None  # None leaves the amount to the course's nbgrader plugin
    cap_percent: float
    extensions: dict[str, timedelta]


@dataclass(frozen=True)
class Rate:
    days: int
    per_day: float
    percent: float  # within the cap


@dataclass(frozen=True)
class Lateness:
    time: datetime | None = None
    extension: timedelta | None = None
    late_by: timedelta = timedelta()  # after the student's own due date; none within the grace
    doubt: str = ""  # why it cannot be told, in which case the student has the benefit
    deadline: datetime | None = None  # the student's own
    zone: tzinfo = UTC  # in which the student knows these times
    rate: Rate | None = None  # where our policy sets the penalty


class LateRules:
    def __init__(self, course: Course, records: Records) -> None:
        self._course, self._records, self._name = course, records, records.assignment
        self.policy, self._zone = late_policy(course, self._name), lms_zone(course, self._name)
        self._stored = records.due_dates()
        self.due = in_utc(self.policy.due) if self.policy else self._stored.due

    def lateness(self, student: str, stored: StoredSubmission, hand_in: HandIn | None) -> Lateness:
        """Raises Held if the time matters and cannot be read."""
        extension = None if student in self._stored.extended_by_us else stored.extension
        extension = self.policy.extensions.get(student, extension) if self.policy else extension
        deadline = self.due and self.due + (extension or timedelta())
        grace = self.policy.grace if self.policy else timedelta()

        stamp, time, doubt = self._stamp(student), stored.time, ""
        if hand_in and hand_in.time and stamp in (None, hand_in.stamp):  # or a person changed it
            time, doubt = self._lms_time(hand_in, deadline and deadline + grace)
        elif not time and stamp and deadline and not read_stamp(stamp):
            raise Held(
                f"Its timestamp.txt says {stamp[:40]!r}, so it may or may not be late.",
                "Write the time as 2027-01-31 17:00:00 UTC, and grade again.",
            )
        elif not time:
            doubt = _why_no_time(hand_in, deadline)
        late_by = time - deadline if time and deadline else timedelta()
        late_by = late_by if late_by > grace else timedelta()
        zone = self._zone or UTC
        return Lateness(time, extension, late_by, doubt, deadline, zone, self._rate(late_by))

    def _rate(self, late_by: timedelta) -> Rate | None:
        if not (late_by and self.policy and self.policy.percent_per_day is not None):
            return None
        # Each day, or part of one, counts from the end of the grace period.
        days = math.ceil((late_by - self.policy.grace) / timedelta(days=1))
        per_day = self.policy.percent_per_day
        return Rate(days, per_day, min(self.policy.cap_percent, days * per_day))

    def sets_penalty(self, notebook: StoredNotebook, lateness: Lateness, graded_here: bool) -> bool:
        """With no policy, what plain nbgrader or a person took off stands while it is late."""
        is_on_time = bool(self.due and lateness.time and not lateness.late_by)
        return bool(self.policy) or (graded_here and (notebook.penalty_is_ours or is_on_time))

    def penalty(self, student: str, earned: float, lateness: Lateness) -> float | None:
        if not lateness.late_by:
            return None
        if lateness.rate:
            return round(earned * lateness.rate.percent / 100, 4)
        amount = self._plugin.late_submission_penalty(
            student, earned, lateness.late_by.total_seconds()
        )
        return None if amount is None else float(max(0, min(amount, earned)))

    def store(self, late: dict[str, LateRecord]) -> None:
        """So that the formgrader and nbgrader's own export agree with ours."""
        extended = self._stored.extended_by_us - late.keys()
        if self.policy:
            extended |= self.policy.extensions.keys() & late.keys()
        self._records.save_lateness(self.due, extended, late)

    def notes(self, students: set[str]) -> list[str]:
        """Settings that are not having the effect that someone meant."""
        if not self.policy:
            return []
        unknown = sorted(self.policy.extensions.keys() - students)
        notes = [f"The extension for {who} is not used: no student has that id." for who in unknown]
        if self._stored.due not in (None, self.due):
            notes.append(
                f"The due date in nbgrader_config.py, {self.due:%Y-%m-%d %H:%M} UTC, is the one "
                f"that holds. The formgrader's, {self._stored.due:%Y-%m-%d %H:%M} UTC, is not used."
            )
        return notes

    @cached_property
    def _plugin(self) -> Any:
        plugins = AssignLatePenalties(config=self._course.config, log=QUIET_LOG)
        plugins.init_plugin()
        return plugins.plugin_inst

    def _stamp(self, student: str) -> str | None:
        with suppress(OSError):
            path = self._course.submitted(student, self._name) / TIMESTAMP_FILE
            return None if path.is_symlink() else path.read_text("utf-8-sig", "replace").strip()
        return None

    def _lms_time(self, hand_in: HandIn, deadline: datetime | None) -> tuple[datetime, str]:
        time = datetime.fromisoformat(hand_in.time)
        if self._zone:
            return in_utc(time.replace(tzinfo=self._zone)), ""
        if not deadline:
            return time, ""
        earliest = time - _FURTHEST_AHEAD
        doubt = (
            "Its time has no zone, so the earliest possible was used. Set c.Autograder.time_zone."
        )
        return earliest, doubt if earliest + _ALL_ZONES > deadline else ""


def _why_no_time(hand_in: HandIn | None, deadline: datetime | None) -> str:
    if hand_in and hand_in.flagged_late:
        return f"{hand_in.system} marks it late but gives no time, so nothing was deducted here."
    lms = SYSTEMS.get(hand_in.system) if hand_in else None
    advice = lms.no_time_advice if lms else ""
    if not deadline or advice is None:
        return ""
    return f"It has no submission time, so nothing was deducted. {advice}".strip()


def read_stamp(text: str) -> datetime | None:
    """The time in a timestamp.txt, as nbgrader reads it."""
    try:
        time: datetime | None = parse_utc(text.strip() or None)
    except (ValueError, OverflowError):
        return None
    return time


def stamp_for(lms_time: str, zone: tzinfo | None) -> str:
    """What to write in timestamp.txt for a time by the LMS's clock."""
    if lms_time and zone:
        return f"{in_utc(datetime.fromisoformat(lms_time).replace(tzinfo=zone))} UTC"
    return lms_time.replace("T", " ")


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
        settings = _validated(fields)
        due = _moment(settings.due, zone)
        extensions = {str(s): _extension(due, str(s), v) for s, v in settings.extensions.items()}
        grace = timedelta(minutes=settings.grace_minutes)
    except (ValueError, OverflowError) as error:
        raise _fault(f"late[{assignment!r}]: {error}") from None
    return LatePolicy(due, grace, settings.percent_per_day, settings.cap_percent, extensions)


def _validated(fields: Any) -> _Settings:
    settings, traits = _Settings(), _Settings.class_traits()
    for name, value in (fields if isinstance(fields, dict) else {}).items():
        if name not in traits:
            raise ValueError(f"{name!r} is not a setting. Choose from: {', '.join(traits)}")
        try:
            setattr(settings, name, value)
        except TraitError:
            raise ValueError(f"{name} must be {traits[name].help}, and not {value!r}") from None
    if not settings.due:
        raise ValueError('it needs a due date, as in {"due": "2027-01-31 17:00 Europe/London"}')
    return settings


def _extension(due: datetime, student: str, value: float | str | datetime) -> timedelta:
    if isinstance(value, str | datetime):
        until = _moment(value, due.tzinfo)
    else:  # days by the calendar, so the hour stays when the clocks change
        until = due + timedelta(days=value)
    if until < due:
        raise ValueError(f"the extension of {student} ends before the due date")
    return in_utc(until) - in_utc(due)


def _moment(value: str | datetime, zone: tzinfo | None) -> datetime:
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
