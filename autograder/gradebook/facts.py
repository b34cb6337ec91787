"""Small facts about an assignment, by topic and key, in one more table of the gradebook."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import JSON, Column, Connection, MetaData, Row, String, Table, bindparam, inspect

_TABLE = Table(
    "autograder_facts",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("topic", String(32), primary_key=True),
    Column("name", String(128), primary_key=True),
    Column("value", JSON, nullable=False),
)


def rows_if_any(connection: Connection, table: Table, **key: str) -> list[Row[Any]]:
    """From one of our own tables, which a gradebook lacks until we first write to it."""
    if not inspect(connection).has_table(table.name):
        return []
    return list(connection.execute(table.select().filter_by(**key)))


def read_facts(connection: Connection, assignment: str, topic: str) -> dict[str, Any]:
    rows = rows_if_any(connection, _TABLE, assignment=assignment, topic=topic)
    return {row.name: row.value for row in rows}


def facts_elsewhere(connection: Connection, assignment: str, topic: str) -> list[tuple[str, Any]]:
    rows = rows_if_any(connection, _TABLE, topic=topic)
    return [(row.name, row.value) for row in rows if row.assignment != assignment]


def write_facts(
    connection: Connection, assignment: str, topic: str, facts: Mapping[str, Any]
) -> None:
    """Add or replace these facts. A value of None removes one."""
    if not facts:
        return
    _TABLE.create(connection, checkfirst=True)
    key = {"assignment": assignment, "topic": topic}
    delete = _TABLE.delete().filter_by(**key).where(_TABLE.c.name == bindparam("old"))
    connection.execute(delete, [{"old": name} for name in facts])
    if rows := [key | {"name": n, "value": v} for n, v in facts.items() if v is not None]:
        connection.execute(_TABLE.insert(), rows)
