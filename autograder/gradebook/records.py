"""One assignment's part of the gradebook, read a table at a time, since nbgrader's API is slow."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import Connection, Table, select

from ..cells import Json
from ..lms.protocol import HandIn
from .decisions import Recorded, Scheme
from .facts import facts_elsewhere, read_facts, write_facts
from .ledger import Entry, read_entries
from .marking_log import MarkingLog, Place

STUDENTS: Table = api.Student.__table__
ASSIGNMENTS: Table = api.Assignment.__table__
SUBMISSIONS: Table = api.SubmittedAssignment.__table__
NOTEBOOKS: Table = api.SubmittedNotebook.__table__
GRADES: Table = api.Grade.__table__
COMMENTS: Table = api.Comment.__table__


@dataclass(frozen=True)
class Enrolment:
    name: str
    lms_user_id: str
    email: str


@dataclass(frozen=True)
class StoredGrade:
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_manual_grade: bool

    @property
    def score(self) -> float | None:
        """As nbgrader adds it up, but None and not 0 for an answer that no one has marked."""
        given = self.auto_score if self.manual_score is None else self.manual_score
        if given is None and not self.extra_credit:
            return None
        return (given or 0.0) + (self.extra_credit or 0.0)


@dataclass
class StoredNotebook:
    row_id: str
    penalty: float | None
    penalty_is_ours: bool  # and not plain nbgrader's or a person's
    grades: dict[str, StoredGrade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # the marker's
    commentable: set[str] = field(default_factory=set)  # nbgrader keeps no comment on a test


@dataclass
class StoredSubmission:
    time: datetime | None
    extension: timedelta | None
    notebooks: dict[str, StoredNotebook] = field(default_factory=dict)

    @property
    def has_marks(self) -> bool:
        return any(g.score is not None for n in self.notebooks.values() for g in n.grades.values())


@dataclass(frozen=True)
class DueDates:
    """What a person has set in the gradebook, apart from what we have copied there."""

    due: datetime | None
    extended_by_us: set[str]


@dataclass(frozen=True)
class LateRecord:
    time: datetime | None
    extension: timedelta | None
    penalties: dict[str, float | None]  # by notebook; only those that are ours to set


class Records:
    """Only the methods whose names start with `save` or `enrol` write."""

    def __init__(self, gradebook: api.Gradebook, assignment: str) -> None:
        self.gradebook, self.assignment = gradebook, assignment

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        self.gradebook.db.commit()  # or SQLite would wait for nbgrader's own session
        with self.gradebook.engine.begin() as connection:
            yield connection

    def fact(self, topic: str, name: str) -> Any:
        with self.transaction() as connection:
            return read_facts(connection, self.assignment, topic).get(name)

    def save_fact(self, topic: str, name: str, value: Any) -> None:
        with self.transaction() as connection:
            write_facts(connection, self.assignment, topic, {name: value})

    def entries(self, only: str | None = None) -> dict[str, Entry]:
        key = {"student": only} if only else {}
        with self.transaction() as connection:
            return read_entries(connection, assignment=self.assignment, **key)

    def decisions(self, only: str | None = None) -> dict[str, dict[Place, Recorded]]:
        """What `autograder mark` last saved for each answer, by student."""
        with self.transaction() as connection:
            latest = MarkingLog(connection, self.assignment).latest(None, [only] if only else None)
        decisions: dict[str, dict[Place, Recorded]] = {}
        for (place, student), logged in latest.items():
            decisions.setdefault(student, {})[place] = logged.recorded
        return decisions

    def schemes(self) -> dict[Place, Scheme]:
        with self.transaction() as connection:
            return MarkingLog(connection, self.assignment).schemes()

    def hand_ins(self) -> dict[str, HandIn]:
        with self.transaction() as connection:
            facts = read_facts(connection, self.assignment, "hand-in")
        return {student: HandIn(**fields) for student, fields in facts.items()}

    def save_hand_ins(self, hand_ins: dict[str, HandIn]) -> None:
        facts = {student: vars(hand_in) for student, hand_in in hand_ins.items()}
        with self.transaction() as connection:
            write_facts(connection, self.assignment, "hand-in", facts)

    def systems_elsewhere(self) -> set[tuple[str, str]]:
        """Each student who has handed in other assignments, with the system that they used."""
        with self.transaction() as connection:
            facts = facts_elsewhere(connection, self.assignment, "hand-in")
        return {(student, fields["system"]) for student, fields in facts}

    def unplaced(self) -> dict[str, str]:
        """Each file of the latest download that went to no student, and why."""
        return dict(self.fact("download", "unplaced") or {})

    def save_unplaced(self, unplaced: dict[str, str]) -> None:
        self.save_fact("download", "unplaced", unplaced)

    def roster(self) -> dict[str, Enrolment]:
        with self.transaction() as connection:
            rows = connection.execute(STUDENTS.select()).all()
        return {
            row.id: Enrolment(
                f"{row.first_name or ''} {row.last_name or ''}".strip(),
                row.lms_user_id or "",
                row.email or "",
            )
            for row in rows
        }

    def enrol(self, names: dict[str, str]) -> None:
        """Adds these students, and gives a name to any that has none."""
        roster = self.roster()
        with self.transaction() as connection:
            for student, name in names.items():
                first, _, last = name[:128].rpartition(" ")
                values = {"first_name": first or None, "last_name": last or None}
                if student not in roster:
                    connection.execute(STUDENTS.insert(), {"id": student, **values})
                elif name and not roster[student].name:
                    connection.execute(STUDENTS.update().filter_by(id=student), values)

    def save_lms_user_ids(self, ids: dict[str, str]) -> None:
        with self.transaction() as connection:
            for student, lms_id in ids.items():
                connection.execute(STUDENTS.update().filter_by(id=student), {"lms_user_id": lms_id})

    def submissions(self, only: str | None = None) -> dict[str, StoredSubmission]:
        with self.transaction() as connection:
            return self._submissions(connection, only)

    def _submissions(self, connection: Connection, only: str | None) -> dict[str, StoredSubmission]:
        names = api.Notebook.__table__
        notebooks = (
            select(SUBMISSIONS.c.student_id, SUBMISSIONS.c.timestamp, SUBMISSIONS.c.extension)
            .add_columns(NOTEBOOKS.c.id, NOTEBOOKS.c.late_submission_penalty, names.c.name)
            .select_from(NOTEBOOKS.join(SUBMISSIONS).join(ASSIGNMENTS))
            .join(names, names.c.id == NOTEBOOKS.c.notebook_id)
            .where(ASSIGNMENTS.c.name == self.assignment)
        )
        if only:
            notebooks = notebooks.where(SUBMISSIONS.c.student_id == only)

        written = read_facts(connection, self.assignment, "penalty")
        submissions: dict[str, StoredSubmission] = {}
        by_id = {}
        for row in connection.execute(notebooks):
            penalty = row.late_submission_penalty
            by_id[row.id] = StoredNotebook(row.id, penalty, _is_ours(penalty, written.get(row.id)))
            submission = StoredSubmission(row.timestamp, row.extension)
            submissions.setdefault(row.student_id, submission).notebooks[row.name] = by_id[row.id]

        def rows_of(table: Table) -> Any:
            cells, wanted = api.BaseCell.__table__, notebooks.with_only_columns(NOTEBOOKS.c.id)
            query = select(table, cells.c.name).join_from(table, cells)
            return connection.execute(query.where(table.c.notebook_id.in_(wanted)))

        for row in rows_of(GRADES):
            scores = row.auto_score, row.manual_score, row.extra_credit
            by_id[row.notebook_id].grades[row.name] = StoredGrade(*scores, row.needs_manual_grade)
        for row in rows_of(COMMENTS):
            by_id[row.notebook_id].commentable.add(row.name)
            if row.manual_comment:
                by_id[row.notebook_id].comments[row.name] = row.manual_comment
        return submissions

    def due_dates(self) -> DueDates:
        with self.transaction() as connection:
            due = connection.scalar(select(ASSIGNMENTS.c.duedate).filter_by(name=self.assignment))
            facts = read_facts(connection, self.assignment, "late")
        if replaced := facts.get("replaced"):  # format 1 wrote over the date, and kept it here
            due = replaced["due"] and datetime.fromisoformat(replaced["due"])
            return DueDates(due, {s for s, had in replaced["extensions"].items() if not had})
        written = facts.get("written", {})
        is_ours = due and due.isoformat() == written.get("due")
        return DueDates(None if is_ours else due, set(written.get("extended", ())))

    def save_lateness(
        self, due: datetime | None, extended: set[str], late: dict[str, LateRecord]
    ) -> None:
        """For nbgrader's own tools to show. A due date that a person set is not written over."""
        theirs = self.due_dates().due
        written = {"due": None if theirs else due and due.isoformat(), "extended": sorted(extended)}
        with self.transaction() as connection:
            assignment = connection.execute(ASSIGNMENTS.select().filter_by(name=self.assignment))
            key = assignment.one().id
            connection.execute(ASSIGNMENTS.update().filter_by(id=key), {"duedate": theirs or due})
            write_facts(connection, self.assignment, "late", {"written": written, "replaced": None})

            penalties = {}
            stored = self._submissions(connection, next(iter(late)) if len(late) == 1 else None)
            for student, new in late.items():
                old = stored[student]
                if (new.time, new.extension) != (old.time, old.extension):
                    update = SUBMISSIONS.update().filter_by(assignment_id=key, student_id=student)
                    connection.execute(update, {"timestamp": new.time, "extension": new.extension})
                for name, penalty in new.penalties.items():
                    notebook = old.notebooks[name]
                    if penalty != notebook.penalty or not notebook.penalty_is_ours:
                        update = NOTEBOOKS.update().filter_by(id=notebook.row_id)
                        connection.execute(update, {"late_submission_penalty": penalty})
                        penalties[notebook.row_id] = {"written": penalty}
            write_facts(connection, self.assignment, "penalty", penalties)


def upsert(connection: Connection, table: Table, key: Json, values: Json) -> str:
    found: str | None = connection.scalar(select(table.c.id).filter_by(**key))
    if found is None:
        row = {"id": api.new_uuid(), **key, **values}
        connection.execute(table.insert(), row)
        return str(row["id"])
    if values:
        connection.execute(table.update().filter_by(id=found), values)
    return found


def _is_ours(penalty: float | None, fact: dict[str, Any] | None) -> bool:
    written = (fact or {}).get("written")
    if fact and "theirs" in fact:  # as format 1 marked them
        return False
    if penalty is None or written is None:
        return penalty is written
    return bool(abs(penalty - written) < 1e-3)  # some databases keep only a few digits
