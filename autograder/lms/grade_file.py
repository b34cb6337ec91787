"""A grade file as a table of students, in the terms that every LMS's has in common."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from .sheet import Row, Sheet

Headings = Mapping[str, tuple[str, ...]]  # for each role: its headings, in lower-case letters alone

COMMON_HEADINGS: Headings = {
    "username": ("username", "benutzername"),
    "number": ("studentid", "idnumber"),
    "email": ("email", "emailaddress", "emailadresse"),
    "first": ("firstname", "vorname"),
    "last": ("lastname", "nachname"),
}
_NUMBER = re.compile(r"(\d[\d.,' ]*?)(?:[.,](\d+))?([Ee][+-]?\d\d?)?")
_FRACTION = re.compile(r"-?\d+([.,])(?:\d\d?|\d{4,})")  # three digits could be thousands


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    title: str
    key: str
    maximum: float | None


@dataclass(frozen=True)
class GradeFile:
    path: Path
    sheet: Sheet
    separator: str
    header: Row
    rows: list[Row]  # those below the header that are not empty

    # The LMS fills these in.
    system: str = ""
    roles: dict[str, int] = field(default_factory=dict)  # "id" is the one that its download uses
    columns: list[Column] = field(default_factory=list)
    group_columns: tuple[int, ...] = ()
    id_pattern: str = "(.*)"
    takes_decimal_comma: bool = True

    def find_roles(self, headings: Headings) -> dict[str, int]:
        roles: dict[str, int] = {}
        for index, heading in enumerate(self.header.values):
            letters = re.sub(r"[\W_]", "", heading.casefold())
            for role, known in (*headings.items(), *COMMON_HEADINGS.items()):
                if letters in known:
                    roles.setdefault(role, index)
        return roles

    def headings_like(self, pattern: re.Pattern[str]) -> dict[int, re.Match[str]]:
        matches = enumerate(map(pattern.fullmatch, self.header.values))
        return {index: match for index, match in matches if match}

    @cached_property
    def students(self) -> list[Row]:
        return [row for row in self.rows if self.ids(row) and row.values != self.header.values]

    @cached_property
    def decimal_mark(self) -> str:
        numeric = [*(column.index for column in self.columns), self.roles.get("maximum")]
        fractions = (_FRACTION.fullmatch(row[index]) for row in self.rows for index in numeric)
        for mark, _ in Counter(match[1] for match in fractions if match).most_common(1):
            return mark
        # Spreadsheets that part cells by semicolons use a comma.
        return "," if self.separator == ";" and self.takes_decimal_comma else "."

    def cell(self, row: Row, role: str) -> str:
        return row[self.roles.get(role)]

    def lms_id(self, row: Row) -> str:
        match = re.fullmatch(self.id_pattern, self.cell(row, "id"))
        return match[1] if match else ""

    def ids(self, row: Row) -> list[str]:
        others = (self.cell(row, role).lstrip("#'") for role in ("username", "number", "email"))
        return list(dict.fromkeys(filter(None, [self.lms_id(row), *others])))

    def name(self, row: Row) -> str:
        in_parts = f"{self.cell(row, 'first')} {self.cell(row, 'last')}".strip()
        return self.cell(row, "name") or in_parts

    def who(self, row: Row) -> str:
        name, key = self.name(row), self.ids(row)[0]
        return f"{name} ({key})" if name else key


def read_number(text: str) -> float | None:
    """The last point or comma is the decimal mark."""
    if len(text) >= 30 or not (match := _NUMBER.fullmatch(text)):
        return None
    whole, fraction, exponent = re.sub(r"\D", "", match[1]), match[2] or "0", match[3] or ""
    return float(f"{whole}.{fraction}{exponent}")
