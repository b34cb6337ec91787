"""Finds each student's row in a grade file. Where two could be meant, neither is taken."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field

from ..errors import CannotStart
from ..record.hand_ins import BRIGHTSPACE, MOODLE, PLAIN
from ..record.results import Result
from .grade_file import GradeFile
from .sheet import Row

_SETTLE = "Say which is which with --match STUDENT=ROW_ID."


@dataclass
class Matches:
    by_row: dict[Row, Result] = field(default_factory=dict)
    unmatched: list[tuple[Result, str]] = field(default_factory=list)
    contested: set[Row] = field(default_factory=set)


def words(text: str) -> tuple[str, ...]:
    """A name without its accents, case, punctuation or order."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
    )
    return tuple(sorted(re.findall(r"[^\W_]+", re.sub("['’`]", "", letters.casefold()))))


def plain_id(text: str) -> str:
    """A spreadsheet takes an id for a number: it drops zeros at the front, and adds a format."""
    text = text.lstrip("#").casefold()
    if re.fullmatch(r"\d{1,3}([,. ])\d{3}(\1\d{3})*", text):
        text = re.sub(r"\D", "", text)
    text = re.sub(r"^(\d+)[.,]00?$", r"\1", text)
    return text.lstrip("0") or text if text.isdecimal() else text


class Roster:
    def __init__(self, file: GradeFile) -> None:
        self._file = file
        self._rows: dict[tuple[str, object], list[Row]] = defaultdict(list)
        for row in file.students:
            keys: set[tuple[str, object]] = {("any", plain_id(key)) for key in file.ids(row)}
            keys.add(("own", plain_id(file.lms_id(row))))
            keys.add(("mailbox", file.cell(row, "email").partition("@")[0].casefold()))
            keys |= {("name", words(file.name(row))), ("group", words(file.cell(row, "group")))}
            for key in keys:
                if key[1]:
                    self._rows[key].append(row)

    def with_id(self, text: str) -> list[Row]:
        return self._find("own", plain_id(text)) or self._find("any", plain_id(text))

    def group_of(self, result: Result) -> list[Row]:
        """Moodle files a group's work under the group's id, which could also be a student's."""
        is_moodle = result.hand_in and result.hand_in.system == MOODLE
        return (
            self._find("group", words(result.hand_in.name)) if is_moodle and result.hand_in else []
        )

    def rows_for(self, result: Result) -> list[Row]:
        hand_in = result.hand_in
        hand_in = hand_in if hand_in and hand_in.system != PLAIN else None
        if hand_in and (rows := self._find("own", plain_id(hand_in.lms_id))):
            return rows
        for alias in result.aliases:
            # Brightspace's own id for a student could be another's student number.
            is_internal = hand_in and alias == hand_in.lms_id
            if not is_internal and (rows := self.with_id(alias)):
                return rows
        if hand_in:
            if hand_in.system != BRIGHTSPACE:
                return []
            is_own_choice = result.student != hand_in.lms_id
            rows = self.with_id(result.student) if is_own_choice else []
            return rows or self._by_brightspace_name(hand_in.name)
        return (
            self._find("any", plain_id(result.student))
            or self._find("mailbox", result.student.casefold())
            or self._find("name", words(result.name or result.student))
        )

    def _by_brightspace_name(self, name: str) -> list[Row]:
        """Some sites put a username or student number first."""
        first, _, rest = name.partition(" ")
        if rows := self._find("name", words(name)):
            return rows
        rows = self._find("any", plain_id(first))
        if any(self._file.name(row) for row in rows):
            return [row for row in rows if words(self._file.name(row)) == words(rest)]
        # With no name to check against, a first name must not pass for a username.
        could_be_name = first.isalpha() and (first.istitle() or len(words(rest)) < 2)
        return [] if could_be_name else rows

    def _find(self, kind: str, key: object) -> list[Row]:
        return self._rows.get((kind, key), [])


def match_rows(file: GradeFile, results: list[Result]) -> Matches:
    systems = {result.hand_in.system for result in results if result.hand_in} - {PLAIN}
    if systems and file.system not in systems:
        raise CannotStart(
            f"{file.path} is a {file.system} file, but the work came from {min(systems)}. "
            f"Export the grade file from {min(systems)}."
        )
    roster, matches = Roster(file), Matches()
    claimants: dict[Row, list[Result]] = defaultdict(list)
    for result in results:
        if result.status == "missing":
            continue
        group = roster.group_of(result)
        rows = group or roster.rows_for(result)
        people = list(dict.fromkeys(map(file.who, rows)))
        if not rows:
            matches.unmatched.append((result, _why_no_row(file, result)))
        elif len(people) > 1 and not group:
            matches.unmatched.append((result, f"Could be {' or '.join(people[:5])}. {_SETTLE}"))
            matches.contested.update(rows)
        else:
            for row in rows:
                claimants[row].append(result)
    for row, rivals in claimants.items():
        if len(rivals) == 1:
            matches.by_row[row] = rivals[0]
        else:
            matches.unmatched += [(r, f"Each could be {file.who(row)}. {_SETTLE}") for r in rivals]
            matches.contested.add(row)
    return matches


def _why_no_row(file: GradeFile, result: Result) -> str:
    if result.student.startswith("anon-"):
        return "Graded anonymously, so no row has this id. Enter the mark in SpeedGrader."
    if file.system == BRIGHTSPACE and "last" not in file.roles:
        return "The file has no names to match. Export it with Last Name and First Name."
    return "No row has this id or name. If one is theirs, give --match STUDENT=ROW_ID."
