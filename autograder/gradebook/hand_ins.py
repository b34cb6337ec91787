"""What the LMS said about each student's current attempt."""

from dataclasses import dataclass, field

from sqlalchemy import Connection

from ..lms.systems import MOODLE
from .facts import names_elsewhere, read_facts, write_facts


@dataclass(frozen=True)
class HandIn:
    system: str
    lms_id: str
    name: str = ""
    title: str = ""  # the LMS's name for the assignment, where the download gives it
    time: str = ""  # ISO 8601, by the LMS's clock, so with no zone
    serial: int = 0  # Canvas's highest attachment id, which rises with each attempt
    flagged_late: bool = False
    # For each file as the student named it, the start of its name in the download.
    labels: dict[str, str] = field(default_factory=dict)
    digest: str = ""
    earlier: list[str] = field(default_factory=list)  # digests of the attempts it replaced
    stamp: str = ""  # what we wrote in timestamp.txt, to tell when a person has changed it
    taken: str = ""  # when it was last seen in a download: ISO 8601, with a zone


def read_hand_ins(
    connection: Connection, assignment: str, only: str | None = None
) -> dict[str, HandIn]:
    facts = read_facts(connection, assignment, "hand-in", only)
    return {student: HandIn(**fields) for student, fields in facts.items()}


def write_hand_ins(connection: Connection, assignment: str, hand_ins: dict[str, HandIn]) -> None:
    write_facts(connection, assignment, "hand-in", {s: vars(h) for s, h in hand_ins.items()})


def other_assignments_participants(connection: Connection, assignment: str) -> set[str]:
    """Moodle numbers its students afresh for each assignment, so these are not missing here."""
    return names_elsewhere(connection, assignment, "hand-in", system=MOODLE)


def read_unplaced(connection: Connection, assignment: str) -> dict[str, str]:
    """Each file of the latest download that went to no student, and why."""
    return dict(read_facts(connection, assignment, "download").get("unplaced", {}))


def write_unplaced(connection: Connection, assignment: str, unplaced: dict[str, str]) -> None:
    write_facts(connection, assignment, "download", {"unplaced": unplaced})
