"""Finds each student's row in a grade file. Where two could be meant, neither is taken."""

from collections import defaultdict
from dataclasses import dataclass, field

from nbgrader import api

from ..course.folder import Course
from ..errors import CannotStart
from ..lms.grade_file import GradeFile
from ..lms.roster import Roster, name_words
from ..lms.sheet import Row
from ..lms.systems import BRIGHTSPACE, MOODLE, PLAIN
from ..results import Result

_SETTLE = "Say which is which with --match STUDENT=ROW_ID."


@dataclass
class Matches:
    by_row: dict[Row, Result] = field(default_factory=dict)
    unmatched: list[tuple[Result, str]] = field(default_factory=list)
    contested: set[Row] = field(default_factory=set)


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
        group = _group_rows(roster, result)
        rows = group or _own_rows(file, roster, result)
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


def remember_matches(course: Course, file: GradeFile, matches: tuple[str, ...]) -> None:
    """In nbgrader's roster, so that they hold for later assignments too."""
    roster, students = Roster(file), api.Student.__table__
    with course.gradebook() as gradebook, gradebook.engine.begin() as connection:
        for match in matches:
            student, _, row_id = (part.strip() for part in match.partition("="))
            if len(set(map(file.who, roster.with_id(row_id)))) != 1:
                raise CannotStart(
                    f"--match {match}: no one row of {file.path} has the id {row_id!r}. "
                    "Write it as STUDENT=ROW_ID, with a username or student number."
                )
            update = students.update().filter_by(id=student)
            if not connection.execute(update, {"lms_user_id": row_id}).rowcount:
                raise CannotStart(f"--match {match}: there is no student {student}. Check the id.")


def _group_rows(roster: Roster, result: Result) -> list[Row]:
    """Moodle files a group's work under the group's id, which could also be a student's."""
    hand_in = result.hand_in
    return roster.in_group(hand_in.name) if hand_in and hand_in.system == MOODLE else []


def _own_rows(file: GradeFile, roster: Roster, result: Result) -> list[Row]:
    hand_in = result.hand_in if result.hand_in and result.hand_in.system != PLAIN else None
    if hand_in and (rows := roster.with_lms_id(hand_in.lms_id)):
        return rows
    for alias in result.aliases:
        # Brightspace's own id for a student could be another's student number.
        is_internal = hand_in and alias == hand_in.lms_id
        if not is_internal and (rows := roster.with_id(alias)):
            return rows
    if not hand_in:
        return (
            roster.with_any_id(result.student)
            or roster.with_mailbox(result.student)
            or roster.named(result.name or result.student)
        )
    if hand_in.system != BRIGHTSPACE:
        return []
    is_own_choice = result.student != hand_in.lms_id
    rows = roster.with_id(result.student) if is_own_choice else []
    return rows or _by_brightspace_name(file, roster, hand_in.name)


def _by_brightspace_name(file: GradeFile, roster: Roster, name: str) -> list[Row]:
    """Some sites put a username or student number first."""
    if rows := roster.named(name):
        return rows
    first, _, rest = name.partition(" ")
    rows = roster.with_any_id(first)
    if any(file.name(row) for row in rows):
        return [row for row in rows if row in roster.named(rest)]
    # With no name to check against, a first name must not pass for a username.
    could_be_name = first.isalpha() and (first.istitle() or len(name_words(rest)) < 2)
    return [] if could_be_name else rows


def _why_no_row(file: GradeFile, result: Result) -> str:
    if result.student.startswith("anon-"):
        return "Graded anonymously, so no row has this id. Enter the mark in SpeedGrader."
    if file.system == BRIGHTSPACE and "last" not in file.roles:
        return "The file has no names to match. Export it with Last Name and First Name."
    return "No row has this id or name. If one is theirs, give --match STUDENT=ROW_ID."
