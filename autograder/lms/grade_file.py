"""Where each LMS's grade file keeps its students, its assignments and their maximums."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..errors import CannotStart
from .sheet import SEPARATORS, Row, Sheet
from .systems import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE

# What a column holds, by its heading in lower case with only letters kept.
_HEADINGS = {
    "id": ("id",),
    "identifier": ("identifier",),
    "username": ("username", "sisloginid", "benutzername"),
    "number": ("sisuserid", "orgdefinedid", "studentid", "idnumber"),
    "email": ("email", "emailaddress", "emailadresse"),
    "name": ("student", "fullname", "vollständigername"),
    "first": ("firstname", "vorname"),
    "last": ("lastname", "nachname"),
    "group": ("group", "gruppe"),
    "grade": ("grade", "bewertung"),
    "maximum": ("maximumgrade", "bestwertung"),
    "scale": ("scale", "skala"),
    "editable": ("gradecanbechanged", "bewertungkanngeändertwerden"),
    "submitted": ("lastmodifiedsubmission", "zuletztgeändertabgabe"),
    "end": ("endoflineindicator",),
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings}
_COLUMNS = {
    CANVAS: re.compile(r"(?P<title>.+?) ?\((?P<key>\d+)\)"),
    BLACKBOARD: re.compile(r"(?P<title>.+?) ?(?:\[(?P<note>[^\[\]]*)\] ?)?\|(?P<key>\w+)"),
    BRIGHTSPACE: re.compile(r"(?i)(?P<title>.+?) Points Grade ?(?:<(?P<note>.*)>)?"),
}
_MAXIMUM = re.compile(r"(?i)(?:^[^:]*|MaxPoints): ?(\d[\d.,]*)")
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
    system: str
    sheet: Sheet
    separator: str
    roles: dict[str, int]
    columns: list[Column]
    students: list[Row]
    decimal_mark: str

    def cell(self, row: Row, role: str) -> str:
        return row[self.roles.get(role)]

    def lms_id(self, row: Row) -> str:
        """The row's id as the same system's download gives it. Brightspace has none."""
        if self.system == MOODLE:
            return _participant(self.cell(row, "identifier"))
        role = {CANVAS: "id", BLACKBOARD: "username"}.get(self.system, "")
        return self.cell(row, role)

    def ids(self, row: Row) -> list[str]:
        others = (self.cell(row, role).lstrip("#'") for role in ("username", "number", "email"))
        return list(dict.fromkeys(filter(None, [self.lms_id(row), *others])))

    def name(self, row: Row) -> str:
        return (
            self.cell(row, "name") or f"{self.cell(row, 'first')} {self.cell(row, 'last')}".strip()
        )

    def who(self, row: Row) -> str:
        name, key = self.name(row), self.ids(row)[0]
        return f"{name} ({key})" if name else key


def read_number(text: str) -> float | None:
    """The last point or comma is the decimal mark, as Canvas has it."""
    match = _NUMBER.fullmatch(text) if len(text) < 30 else None
    return (
        float(re.sub(r"\D", "", match[1]) + f".{match[2] or 0}{match[3] or ''}") if match else None
    )


def read_grade_file(path: Path) -> GradeFile:
    sheet = Sheet.read(path)
    for separator in SEPARATORS:
        for header in islice(sheet.rows(separator), 50):  # a person may have added a title
            if system := _system(header):
                rows = [
                    r for r in sheet.rows(separator) if r.start > header.start and any(r.values)
                ]
                return _grade_file(path, system, sheet, separator, header, rows)
    raise CannotStart(
        f"{path} has no header that a Canvas, Moodle, Blackboard or Brightspace grade file has. "
        "Export it again from the LMS, in English, and keep its header."
    )


def _roles(header: Row) -> dict[str, int]:
    roles: dict[str, int] = {}
    for index, heading in enumerate(header.values):
        if role := _ROLES.get(re.sub(r"[\W_]", "", heading.casefold())):
            roles.setdefault(role, index)
    return roles


def _system(header: Row) -> str | None:
    roles = _roles(header).keys()

    def has_columns(system: str) -> bool:
        return any(map(_COLUMNS[system].fullmatch, header.values))

    if "grade" in roles and ("identifier" in roles or roles >= {"id", "editable"}):
        return MOODLE
    if roles & {"username", "number"} and ("end" in roles or has_columns(BRIGHTSPACE)):
        return BRIGHTSPACE
    if "id" in roles and roles & {"name", "last"}:
        return CANVAS
    return BLACKBOARD if "username" in roles and has_columns(BLACKBOARD) else None


def _grade_file(
    path: Path, system: str, sheet: Sheet, separator: str, header: Row, rows: list[Row]
) -> GradeFile:
    roles = _roles(header)
    for row in rows:
        is_open = any(cell.count('"') % 2 for cell in row.written if cell.lstrip()[:1] == '"')
        if is_open or any(row.values[len(header.written) :]):
            fault = "a quote that is not closed" if is_open else "more cells than the header"
            raise CannotStart(f"Row {row.number} of {path} has {fault}. Mend it, or export again.")
    if system == MOODLE:
        roles.setdefault("identifier", roles.get("id", 0))
        columns = [_moodle_column(path, header, roles, rows)]
        numeric = [roles["grade"], roles.get("maximum")]
    else:
        columns = _columns(system, header, rows)
        numeric = [column.index for column in columns]
    marks = Counter(m[1] for r in rows for i in numeric if (m := _FRACTION.fullmatch(r[i])))
    # Spreadsheets that part cells by semicolons use a comma. Moodle takes a point in any language.
    usual = "," if separator == ";" and system != MOODLE else "."
    mark = marks.most_common(1)[0][0] if marks else usual
    file = GradeFile(path, system, sheet, separator, roles, columns, [], mark)
    file.students.extend(row for row in rows if file.ids(row) and row.values != header.values)
    if not (file.students and columns):
        lack = "students" if columns else "column of points for an assignment"
        raise CannotStart(f"{path} has no {lack}. Check that in {system}, and export it again.")
    return file


def _columns(system: str, header: Row, rows: list[Row]) -> list[Column]:
    # Canvas's Points Possible: the row near the top that has numbers and is no student's.
    unowned = (row for row in rows[:3] if system == CANVAS and not row[_roles(header)["id"]])
    possible = next((row for row in unowned if any(map(read_number, row.values))), None)
    columns = []
    for index, heading in enumerate(header.values):
        if not (match := _COLUMNS[system].fullmatch(heading)):
            continue
        note, stated = match.groupdict().get("note") or "", possible[index] if possible else ""
        if "up to" not in note.lower() and "read only" not in stated.lower():  # a total
            stated = next(reversed(_MAXIMUM.findall(note)), stated)
            key = match.groupdict().get("key", "")
            columns.append(Column(index, heading, match["title"], key, read_number(stated)))
    return columns


def _moodle_column(path: Path, header: Row, roles: dict[str, int], rows: list[Row]) -> Column:
    if "scale" in roles and "maximum" not in roles:
        raise CannotStart(f"{path} is graded on a scale. In Moodle, set the grade type to Point.")
    stated = (read_number(row[roles.get("maximum")]) for row in rows)
    return Column(roles["grade"], header[roles["grade"]], "", "", next(filter(None, stated), None))


def _participant(identifier: str) -> str:
    match = re.fullmatch(r"\D*(\d+)", identifier)
    return match[1] if match else ""
