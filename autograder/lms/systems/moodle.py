"""Moodle. Its grade file is the assignment's offline grading worksheet."""

import re
from dataclasses import replace
from datetime import datetime

from ...archives import File
from ...errors import CannotStart
from ..grade_file import Column, GradeFile, read_number
from ..protocol import DownloadedFile, Feedback, HandIn, Identity, Lms, named_like
from ..roster import Roster, name_words
from ..sheet import Row
from ..times import CLOCK, read_time

# The group of those who are in no other has no id.
_FILE = re.compile(
    r"(?P<label>(?P<name>.*?)_(?:(?P<id>\d+)_)?)assignsubmission_[a-z]+(?:_(?P<file>.*))?"
)
_PARTICIPANT = re.compile(r"([^\W\d_]\D*?) ?\d+")
_TIME = re.compile(
    rf"{CLOCK.pattern}|^\d{{5}}[.,]\d+$"
)  # or the count of days that a spreadsheet keeps
_HEADINGS = {
    "id": ("identifier",),
    "name": ("fullname",),
    "group": ("group",),
    "grade": ("grade",),
    "maximum": ("maximumgrade",),
    "scale": ("scale",),
    "editable": ("gradecanbechanged",),
    "submitted": ("lastmodifiedsubmission",),
}
_NO = {"no", "nein", "non", "não", "nee", "nej", "nei", "nie", "ne", "ei", "hayır", "нет"}


class Moodle(Lms):
    name, rank, feedback_menu = "Moodle", 1, "Upload multiple feedback files in a zip"
    renumbers_students = True
    no_time_advice = "Give `grade` the --worksheet."

    def read_download(self, files: list[File]) -> list[DownloadedFile]:
        return [
            DownloadedFile(file, match["id"] or match["name"], match["name"], path, match["label"])
            for file, match, path in named_like(_FILE, files)
            if path
        ]

    def read_grade_file(self, table: GradeFile) -> GradeFile | None:
        roles = table.find_roles(_HEADINGS)
        if not roles.keys() >= {"id", "grade"}:
            return None
        if "scale" in roles and "maximum" not in roles:
            raise CannotStart(
                f"{table.path} is graded on a scale. In Moodle, set the grade type to Point."
            )
        return _worksheet(table, roles, (roles["group"],) if "group" in roles else ())

    def guess_grade_file(self, table: GradeFile) -> GradeFile | None:
        """In any language: participant, name, ..., grade, its maximum, ..., time handed in."""
        prefixes = {match[1] for row in table.rows if (match := _participant(row))}
        rows = list(filter(_participant, table.rows))
        if len(prefixes) != 1 or _participant(table.header) or rows[0] is not table.rows[0]:
            return None
        cells = [{row[index] for row in rows} for index in range(len(table.header.written))]
        maximums = [
            index
            for index in range(3, len(cells))
            if len(cells[index]) == 1 and read_number(min(cells[index]))
            if all(cell == "" or read_number(cell) is not None for cell in cells[index - 1])
        ]
        if not maximums:
            return None

        maximum = maximums[-1]
        roles = {"id": 0, "name": 1, "grade": maximum - 1, "maximum": maximum}
        for index in range(1, maximum - 1):
            if any("@" in cell for cell in cells[index]):
                roles.setdefault("email", index)
        for index in range(maximum + 1, len(cells) - 1):  # the time of the grade comes after it
            if all(cell in ("", "-") or _TIME.search(cell) for cell in cells[index]):
                roles.setdefault("submitted", index)
        roles["editable"] = roles.get("submitted", maximum + 2) - 1
        return _worksheet(table, roles, tuple(range(2, maximum - 1)))

    def group_rows(self, roster: Roster, hand_in: HandIn) -> list[Row]:
        return roster.in_group(hand_in.name)

    def own_rows(self, roster: Roster, person: Identity, hand_in: HandIn) -> list[Row]:
        """A group's id looks like a participant's number, so the name must agree too."""
        rows = roster.with_lms_id(hand_in.lms_id)
        rows = [row for row in rows if _is_named(roster.file, row, hand_in.name)]
        return rows or roster.with_any_of(person.aliases)

    def is_locked(self, file: GradeFile, row: Row) -> bool:
        return file.cell(row, "editable").casefold() in _NO

    def submission_time(self, file: GradeFile, row: Row) -> datetime | None:
        if (text := file.cell(row, "submitted")) in ("", "-"):
            return None
        return read_time(text, (file.cell(other, "submitted") for other in file.students))

    def feedback_files(self, hand_in: HandIn, feedback: Feedback) -> dict[str, bytes]:
        """With no folder, since versions disagree on a folder's name."""
        numbers = hand_in.members or list(filter(str.isdecimal, [hand_in.lms_id]))
        owner = hand_in.name.replace("_", " ")
        return {
            f"{owner}_{number}_assignsubmission_file_{name}": page
            for number in numbers
            for name, page in feedback.pages.items()
        }


def _participant(row: Row) -> re.Match[str] | None:
    return _PARTICIPANT.fullmatch(row[0])


def _worksheet(table: GradeFile, roles: dict[str, int], groups: tuple[int, ...]) -> GradeFile:
    maximums = (read_number(row[roles.get("maximum")]) for row in table.rows)
    heading, maximum = table.header[roles["grade"]], next(filter(None, maximums), None)
    return replace(
        table,
        roles=roles,
        columns=[Column(roles["grade"], heading, "", "", maximum)],
        group_columns=groups,
        id_pattern=r"\D*(\d+)",
        takes_decimal_comma=False,  # a point works in every language
    )


def _is_named(file: GradeFile, row: Row, folder_name: str) -> bool:
    ours, theirs = name_words(folder_name), name_words(file.name(row))
    is_anonymous = ours == name_words(file.cell(row, "id").rstrip("0123456789"))
    if is_anonymous or not theirs:
        return is_anonymous or not file.group_columns
    # Some sites add the username, and older versions the group, to a student's own name.
    return _is_within(theirs, ours) or _is_within(ours, theirs)


def _is_within(part: tuple[str, ...], whole: tuple[str, ...]) -> bool:
    return all(any(word in other for other in whole) for word in part)
