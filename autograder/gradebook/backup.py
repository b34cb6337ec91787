"""A copy of the gradebook, as a SQLite file whatever database it is kept in."""

from datetime import datetime
from pathlib import Path

from sqlalchemy import URL, Engine, MetaData, create_engine

from ..files import first_unused


def back_up(engine: Engine, folder: Path) -> Path:
    """Copies what has been committed, and never overwrites an earlier copy."""
    stamp = f"{datetime.now():%Y-%m-%d-%H%M%S}"
    path = first_unused(lambda number: folder / f"gradebook.db.{stamp}{number}.backup")

    tables = MetaData()
    tables.reflect(engine)
    for table in tables.tables.values():
        for column in table.columns:
            column.type = column.type.as_generic()
    copy = create_engine(URL.create("sqlite", database=str(path)))
    try:
        with engine.connect() as source, copy.begin() as target:
            tables.create_all(target)
            for table in tables.sorted_tables:
                for rows in source.execute(table.select()).mappings().partitions(5000):
                    target.execute(table.insert(), [dict(row) for row in rows])
    except BaseException:
        copy.dispose()
        path.unlink(missing_ok=True)
        raise
    copy.dispose()
    return path
