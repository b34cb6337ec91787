"""Every change made in `autograder mark`, with who made it and when. Rows are only ever added."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Connection,
    DateTime,
    Index,
    Integer,
    MetaData,
    Row,
    Select,
    String,
    Table,
    func,
    inspect,
    select,
)

from .decisions import Item, Recorded, Scheme

_TABLE = Table(
    "autograder_marking",
    MetaData(),
    Column("id", Integer, primary_key=True),
    Column("assignment", String(128), nullable=False),
    Column("notebook", String(128), nullable=False),
    Column("cell", String(128), nullable=False),
    Column("student", String(128), nullable=False),  # empty for a change to a question's items
    Column("marker", String(128), nullable=False),
    Column("time", DateTime, nullable=False),  # in UTC
    Column("origin", String(128), nullable=False),
    Column("serial", BigInteger, nullable=False),
    Column("details", JSON, nullable=False),
    Index("autograder_marking_subject", "assignment", "notebook", "cell", "student"),
)
_SUBJECT = (_TABLE.c.notebook, _TABLE.c.cell, _TABLE.c.student)


class Place(NamedTuple):
    """A question."""

    notebook: str
    cell: str


WHOLE_WORK = Place("", "")  # what a mark by hand for held work is filed under


@dataclass(frozen=True)
class Author:
    marker: str
    origin: str = ""  # a random name for the page that the change was made on
    serial: int = 0  # when it was made: milliseconds since 1970, by that page's clock


@dataclass(frozen=True)
class Logged:
    marker: str
    time: datetime
    recorded: Recorded


class SchemeEdit(msgspec.Struct, frozen=True):
    scheme: Scheme  # as the edit left it
    was: tuple[Item, ...] = ()  # as its author first saw the items
    now: tuple[Item, ...] = ()  # as its author wanted them


def create_log(connection: Connection) -> None:
    _TABLE.create(connection, checkfirst=True)


class MarkingLog:
    def __init__(self, connection: Connection, assignment: str) -> None:
        self._connection, self._assignment = connection, assignment
        self._exists = inspect(connection).has_table(_TABLE.name)

    def add(self, place: Place, student: str, author: Author, details: msgspec.Struct) -> None:
        made = datetime.fromtimestamp(author.serial / 1000) if author.serial else datetime.now()
        row = {"assignment": self._assignment, **place._asdict(), "student": student}
        row |= vars(author) | {"time": made.astimezone(UTC).replace(tzinfo=None)}
        self._connection.execute(_TABLE.insert(), row | {"details": msgspec.to_builtins(details)})

    def latest(
        self, place: Place | None = None, students: Collection[str] | None = None
    ) -> dict[tuple[Place, str], Logged]:
        """The last change to each answer."""
        query = self._about(place, students).where(_TABLE.c.student != "")
        return {(_place(row), row.student): _logged(row) for row in self._last_rows(query)}

    def history(self, place: Place, student: str) -> list[Logged]:
        return list(map(_logged, self._rows(self._about(place, [student]).order_by(_TABLE.c.id))))

    def schemes(self) -> dict[Place, Scheme]:
        rows = self._last_rows(self._about(None, [""]))
        return {_place(row): msgspec.convert(row.details, SchemeEdit).scheme for row in rows}

    def last_scheme_edit(self, place: Place, origin: str) -> SchemeEdit | None:
        rows = self._last_rows(self._about(place, [""]).filter_by(origin=origin))
        return msgspec.convert(rows[0].details, SchemeEdit) if rows else None

    def serials(
        self, place: Place, students: Collection[str] | None = None
    ) -> dict[str, dict[str, int]]:
        """By student and origin, the newest change that has been taken in."""
        columns = (_TABLE.c.student, _TABLE.c.origin)
        newest = func.max(_TABLE.c.serial).label("newest")
        query = self._about(place, students).with_only_columns(*columns, newest)
        serials: dict[str, dict[str, int]] = {}
        for row in self._rows(query.group_by(*columns)):
            serials.setdefault(row.student, {})[row.origin] = row.newest
        return serials

    def length(self) -> int:
        """It grows with each change, to whichever assignment."""
        rows = self._rows(select(func.max(_TABLE.c.id)))
        return int(rows[0][0] or 0) if rows else 0

    def changed_since(self, length: int) -> set[tuple[Place, str]]:
        query = select(_TABLE.c.assignment, *_SUBJECT).where(_TABLE.c.id > length)
        rows = (row for row in self._rows(query) if row.assignment == self._assignment)
        return {(_place(row), row.student) for row in rows}

    def _about(self, place: Place | None, students: Collection[str] | None) -> Select[Any]:
        query = _TABLE.select().filter_by(assignment=self._assignment)
        if place is not None:
            query = query.filter_by(**place._asdict())
        return query if students is None else query.where(_TABLE.c.student.in_(students))

    def _last_rows(self, query: Select[Any]) -> list[Row[Any]]:
        last = query.with_only_columns(func.max(_TABLE.c.id)).group_by(*_SUBJECT).correlate(None)
        return self._rows(_TABLE.select().where(_TABLE.c.id.in_(last)))

    def _rows(self, query: Select[Any]) -> list[Row[Any]]:
        return list(self._connection.execute(query)) if self._exists else []


def _place(row: Row[Any]) -> Place:
    return Place(row.notebook, row.cell)


def _logged(row: Row[Any]) -> Logged:
    return Logged(row.marker, row.time.replace(tzinfo=UTC), msgspec.convert(row.details, Recorded))
