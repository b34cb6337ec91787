"""Reads and writes people's marks: in nbgrader's tables and in the marking log, together."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace
from nbgrader import api
from sqlalchemy import Connection, and_, select

from .by_hand import hand_total, save_hand_mark
from .decisions import Decision, Recorded, decision_in_force, is_same_score
from .ledger import Entry, read_entries
from .marking_log import WHOLE_WORK, Author, Logged, MarkingLog, Place, create_log
from .records import ASSIGNMENTS, COMMENTS, GRADES, NOTEBOOKS, SUBMISSIONS, Records


@dataclass(frozen=True)
class StoredMark:
    decision: Decision
    logged: Logged | None
    manual_score: float | None
    auto_score: float | None = None
    extra_credit: float | None = None
    grade_id: str = ""
    comment_id: str | None = None

    @property
    def recorded(self) -> Recorded | None:
        """None unless the mark in force is the one that was last logged."""
        last = self.logged.recorded if self.logged else None
        return last if last and is_same_score(last.score, self.manual_score) else None


class ManualMarks:
    def __init__(self, connection: Connection, assignment: str) -> None:
        self._connection, self._assignment = connection, assignment
        self.log = MarkingLog(connection, assignment)

    def read(self, place: Place, students: Collection[str]) -> dict[str, StoredMark]:
        logged = {who: each for (_, who), each in self.log.latest(place, students).items()}
        if place == WHOLE_WORK:
            return {student: self._held(student, logged.get(student)) for student in students}
        cells, notebooks = api.BaseCell.__table__, api.Notebook.__table__
        cell_ids = (
            select(cells.c.id)
            .select_from(cells.join(notebooks).join(ASSIGNMENTS))
            .where(ASSIGNMENTS.c.name == self._assignment)
            .where(notebooks.c.name == place.notebook, cells.c.name == place.cell)
        )
        ids = self._connection.scalars(cell_ids).all()
        its_comment = and_(COMMENTS.c.notebook_id == NOTEBOOKS.c.id, COMMENTS.c.cell_id.in_(ids))
        query = (
            select(GRADES, SUBMISSIONS.c.student_id)
            .add_columns(COMMENTS.c.id.label("comment_id"), COMMENTS.c.manual_comment)
            .select_from(GRADES.join(NOTEBOOKS).join(SUBMISSIONS).outerjoin(COMMENTS, its_comment))
            .where(GRADES.c.cell_id.in_(ids), SUBMISSIONS.c.student_id.in_(students))
        )
        marks = {}
        for row in self._connection.execute(query):
            last = logged.get(row.student_id)
            comment = (row.manual_comment or "") if row.comment_id else None
            recorded = last.recorded if last else None
            marks[row.student_id] = StoredMark(
                decision_in_force(recorded, row.manual_score, comment, row.needs_manual_grade),
                last,
                row.manual_score,
                row.auto_score,
                row.extra_credit,
                row.id,
                row.comment_id,
            )
        return marks

    def entry(self, student: str) -> Entry:
        entries = read_entries(self._connection, assignment=self._assignment, student=student)
        return entries.get(student, Entry())

    def save(
        self, place: Place, student: str, old: StoredMark, new: Recorded, author: Author
    ) -> None:
        waiting = new.decision.waiting or (new.score is None and old.auto_score is None)
        grade = {"manual_score": new.score, "needs_manual_grade": waiting}
        self._connection.execute(GRADES.update().filter_by(id=old.grade_id), grade)
        if old.comment_id:
            comment = {"manual_comment": new.decision.given.comment or None}
            self._connection.execute(COMMENTS.update().filter_by(id=old.comment_id), comment)
        self.log.add(place, student, author, new)

    def save_by_hand(
        self, student: str, handed_in: datetime | None, new: Recorded, author: Author
    ) -> None:
        save_hand_mark(self._connection, self._assignment, student, handed_in, new.score)
        self.log.add(WHOLE_WORK, student, author, new)

    def _held(self, student: str, logged: Logged | None) -> StoredMark:
        total = hand_total(self._connection, self._assignment, student)
        recorded = logged.recorded if logged else None
        decision = decision_in_force(recorded, total, None, total is None)
        if recorded and recorded.decision.waiting:
            decision = replace(recorded.decision, given=decision.given)
        return StoredMark(decision, logged, total)


@contextmanager
def reading_marks(records: Records) -> Iterator[ManualMarks]:
    with records.transaction() as connection:
        yield ManualMarks(connection, records.assignment)


@contextmanager
def changing_marks(records: Records) -> Iterator[ManualMarks]:
    """No other marker can write between what this reads and what it writes."""
    with records.transaction() as connection:
        create_log(connection)
    with records.transaction() as connection:
        # A write that changes nothing takes the lock, in every kind of database.
        name = records.assignment
        connection.execute(ASSIGNMENTS.update().filter_by(name=name).values(name=name))
        yield ManualMarks(connection, name)
