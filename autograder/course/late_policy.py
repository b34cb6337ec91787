"""An assignment's late policy, from `c.Autograder.late`."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ..errors import CannotStart
from .folder import Course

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
