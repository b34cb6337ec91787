"""Small facts about an assignment, by topic and key, in one more table of the gradebook."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import JSON, Column, Connection, MetaData, String, Table, bindparam

_TABLE = Table(
    "autograder_facts",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("topic", String(32), primary_key=True),
    Column("name", String(128), primary_key=True),
    Column("value", JSON, nullable=False),
)


def read_facts(
    connection: Connection, assignment: str, topic: str, only: str | None = None
) -> dict[str, Any]:
    _TABLE.create(connection, checkfirst=True)
    query = _TABLE.select().filter_by(assignment=assignment, topic=topic)
    rows = connection.execute(query.filter_by(name=only) if only else query)
    return {row.name: row.value for row in rows}


def write_facts(
    connection: Connection, assignment: str, topic: str, facts: Mapping[str, Any]
) -> None:
    """Add or replace these facts. A value of None removes one."""
    _TABLE.create(connection, checkfirst=True)
    key = {"assignment": assignment, "topic": topic}
    if facts:
        delete = _TABLE.delete().filter_by(**key).where(_TABLE.c.name == bindparam("old"))
        connection.execute(delete, [{"old": name} for name in facts])
    if rows := [key | {"name": n, "value": v} for n, v in facts.items() if v is not None]:
        connection.execute(_TABLE.insert(), rows)


def names_elsewhere(connection: Connection, assignment: str, topic: str, **match: str) -> set[str]:
    """The names of other assignments' facts on a topic whose values have these fields."""
    _TABLE.create(connection, checkfirst=True)
    query = _TABLE.select().with_only_columns(_TABLE.c.name).filter_by(topic=topic)
    fields = [_TABLE.c.value[field].as_string() == value for field, value in match.items()]
    return set(connection.scalars(query.where(_TABLE.c.assignment != assignment, *fields)))
