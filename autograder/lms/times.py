"""Dates as an LMS, or a spreadsheet after it, writes them."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import cache

from babel.dates import get_month_names

_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "ca", "sv", "da", "nb", "fi", "pl", "tr")
_CLOCK = re.compile(r"(?<![\d:+])(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)?\s*(?:([ap])\.?\s?m\b)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b")


def is_day_first(texts: Iterable[str]) -> bool | None:
    """Whether a column's dates put the day before the month, if some show it and none differ."""
    pairs = [(int(m[1]), int(m[3])) for text in texts if (m := _YEAR_LAST.match(text))]
    orders = {first > 12 for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def read_time(text: str, day_first: bool | None = None) -> datetime:
    """Raises ValueError, with the cause, where the text is unreadable or could be two dates."""
    text = text.casefold()
    if not (clock := _CLOCK.search(text)):
        raise ValueError("it has no time of day")
    hour, minute, second = (int(part or 0) for part in clock.groups()[:3])
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4] == "p")
    return datetime(*_date(text[: clock.start()], day_first), hour, minute, second)


def _date(text: str, day_first: bool | None) -> tuple[int, int, int]:
    if match := _YEAR_FIRST.search(text):
        return int(match[1]), int(match[2]), int(match[3])
    if match := _YEAR_LAST.search(text):
        day, month = int(match[1]), int(match[3])
        if day_first is None and match[2] != "." and day != month and max(day, month) <= 12:
            raise ValueError("its day and month could be either way round")
        day, month = (month, day) if month > 12 or day_first is False else (day, month)
        return _year(match[4]), month, day
    numbers, words = re.findall(r"\d+", text), re.findall(r"[^\W\d]+", text)
    # The weekday comes first, and can look like a month: "mar" is Tuesday in Spanish.
    months = [_months()[word] for word in words if word in _months()]
    if len(numbers) != 2 or not months:
        raise ValueError("it is not a date")
    day_text, year_text = sorted(numbers, key=lambda number: len(number) == 4)
    return _year(year_text), months[-1], int(day_text)


def _year(text: str) -> int:
    return int(text) + 2000 * (len(text) == 2)


@cache
def _months() -> dict[str, int]:
    return {
        name.casefold().removeprefix("de ").removeprefix("d’").rstrip("."): number
        for language in reversed(_LANGUAGES)
        for names in (
            get_month_names("abbreviated", locale=language),
            get_month_names("wide", locale=language),
        )
        for number, name in names.items()
    }
