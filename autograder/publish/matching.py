"""Finds each student's row in a grade file. Where two could be meant, neither is taken."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from ..errors import CannotStart
from ..lms.grade_file import GradeFile
from ..lms.roster import Roster
from ..lms.sheet import Row
from ..lms.systems import SYSTEMS
from ..results import Result

_SETTLE = "Say which is which with --match STUDENT=ROW_ID."


@dataclass
class Matches:
    by_row: dict[Row, Result] = field(default_factory=dict)
    unmatched: list[tuple[Result, str]] = field(default_factory=list)
    contested: set[Row] = field(default_factory=set)


def match_rows(file: GradeFile, results: list[Result]) -> Matches:
    systems = {result.hand_in.system for result in results if result.hand_in} & SYSTEMS.keys()
    if systems and file.system not in systems:
        raise CannotStart(
            f"{file.path} is a {file.system} file, but the work came from {min(systems)}. "
            f"Export the grade file from {min(systems)}."
        )
    lms, roster, matches = SYSTEMS[file.system], Roster(file), Matches()
    claimants: dict[Row, list[Result]] = defaultdict(list)
    for result in results:
        if result.status == "missing":
            continue
        if result.hand_in and result.hand_in.system == file.system:
            group = lms.group_rows(roster, result.hand_in)
            rows = group or lms.own_rows(roster, result, result.hand_in)
        else:
            group, rows = [], _rows_by_any_means(roster, result)
        people = list(dict.fromkeys(map(file.who, rows)))
        if not rows:
            matches.unmatched.append((result, lms.why_no_row(file, result)))
        elif len(people) > 1 and not group:
            matches.unmatched.append((result, f"Could be {' or '.join(people[:5])}. {_SETTLE}"))
            matches.contested.update(rows)
        else:
            for row in rows:
                claimants[row].append(result)

    for row, results_for_row in claimants.items():
        if len(results_for_row) == 1:
            matches.by_row[row] = results_for_row[0]
        else:
            why = f"Each could be {file.who(row)}. {_SETTLE}"
            matches.unmatched += [(result, why) for result in results_for_row]
            matches.contested.add(row)
    return matches


def _rows_by_any_means(roster: Roster, result: Result) -> list[Row]:
    """For work that did not come through the LMS."""
    return (
        roster.with_any_of(result.aliases)
        or roster.with_any_id(result.student)
        or roster.with_mailbox(result.student)
        or roster.named(result.name or result.student)
    )


def read_matches(
    file: GradeFile, matches: tuple[str, ...], known: Collection[str]
) -> dict[str, str]:
    """Each `--match`, as a student and the id of their row."""
    roster, ids = Roster(file), {}
    for match in matches:
        student, _, row_id = (part.strip() for part in match.partition("="))
        if len(set(map(file.who, roster.with_id(row_id)))) != 1:
            raise CannotStart(
                f"--match {match}: no one row of {file.path} has the id {row_id!r}. "
                "Write it as STUDENT=ROW_ID, with a username or student number."
            )
        if student not in known:
            raise CannotStart(f"--match {match}: there is no student {student}. Check the id.")
        ids[student] = row_id
    return ids
