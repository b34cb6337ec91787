"""Dates as an LMS, or a spreadsheet after it, writes them, in any language."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from typing import Any

CLOCK = re.compile(r"\d:\d\d|\d, \d\d?\.\d\d$")
_IN_FIGURES = re.compile(r"(\d\d?)[-/](\d\d?)[-/]\d\d")


def read_time(text: str, others: Iterable[str] = ()) -> datetime:
    """Raises ValueError with the cause. `others` may show whether the day comes first."""
    if not CLOCK.search(text):
        raise ValueError("it has no time of day")
    order = "DMY"
    if (match := _IN_FIGURES.match(text)) and match[1].lstrip("0") != match[2].lstrip("0"):
        order = _order([text]) or _order(others)
    if not order:
        raise ValueError("its day and month could be either way round")
    if not (time := _parser("YMD" if text[:4].isdecimal() else order).get_date_data(text).date_obj):
        raise ValueError("it is not a date")
    return datetime.combine(time.date(), time.time())  # the zone is the course's to say


def _order(texts: Iterable[str]) -> str:
    pairs = [(int(m[1]), int(m[2])) for text in texts if (m := _IN_FIGURES.match(text))]
    orders = {"DMY" if first > 12 else "MDY" for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else ""


@cache
def _parser(order: str) -> Any:
    from dateparser import DateDataParser  # slow to import, and most commands read no dates

    settings = {"DATE_ORDER": order, "STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    return DateDataParser(settings=settings, try_previous_locales=True)
