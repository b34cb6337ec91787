"""What nbgrader has no column for, in one more table of its gradebook.

Sharing the database lets a submission's marks and its entry change in one transaction.
"""

from dataclasses import dataclass, field, replace

from sqlalchemy import JSON, Column, Connection, MetaData, String, Table, Text

from ..cells import Json
from ..course.assignment import Assignment, fingerprint_files
from ..course.folder import TIMESTAMP_FILE, Course
from ..errors import Held
from ..grade.submission import Submission, read_submission

_TABLE = Table(
    "autograder_ledger",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("held", Text, nullable=False),
    Column("details", JSON, nullable=False),
)


@dataclass(frozen=True)
class Entry:
    fingerprint: str = ""  # of the submission and the assignment, when last graded
    held: str = ""  # the reason, if the latest attempt gave no mark
    # By notebook: {"repairs": [...], "warnings": [...], "cells": {id: {"work", "explanation"}}}
    details: dict[str, Json] = field(default_factory=dict)


def can_record(student: str) -> bool:
    """False for a folder whose name is not text, as some unzippers leave them."""
    return student == student.encode(errors="replace").decode()


def read_entries(connection: Connection, assignment: str) -> dict[str, Entry]:
    _TABLE.create(connection, checkfirst=True)
    rows = connection.execute(_TABLE.select().where(_TABLE.c.assignment == assignment))
    return {row.student: Entry(row.fingerprint, row.held, row.details) for row in rows}


def write_entry(connection: Connection, assignment: str, student: str, entry: Entry) -> None:
    entry = replace(entry, held=entry.held.encode(errors="replace").decode())  # odd file names
    key = (_TABLE.c.assignment == assignment, _TABLE.c.student == student)
    connection.execute(_TABLE.delete().where(*key))
    connection.execute(
        _TABLE.insert(), {"assignment": assignment, "student": student, **vars(entry)}
    )


def fingerprint(assignment: Assignment, submission: Submission) -> str:
    return f"{assignment.fingerprint}:{fingerprint_files(submission.files)}"


def is_same_submission(fingerprint: str, other: str) -> bool:
    return fingerprint.partition(":")[2] == other.partition(":")[2]


def is_current(course: Course, assignment: Assignment, student: str, entry: Entry | None) -> bool:
    if not entry:  # graded by plain nbgrader, which goes by the time alone
        folders = (
            where(student, assignment.name) for where in (course.submitted, course.autograded)
        )
        stamps = (folder / TIMESTAMP_FILE for folder in folders)
        return len({stamp.read_bytes().strip() for stamp in stamps if stamp.is_file()}) < 2
    try:
        folder = course.submitted(student, assignment.name)
        submission = read_submission(folder, course.directory.ignore)
    except Held:
        return False
    return entry.fingerprint == fingerprint(assignment, submission)
