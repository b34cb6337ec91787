"""A copy of the gradebook, as a SQLite file whatever database it is kept in."""

import itertools
from datetime import datetime
from pathlib import Path

from sqlalchemy import URL, Engine, MetaData, create_engine


def back_up(engine: Engine, folder: Path) -> Path:
    """Copies what has been committed, and never overwrites an earlier copy."""
    stamp = f"{datetime.now():%Y-%m-%d-%H%M%S}"
    suffixes = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (folder / f"gradebook.db.{stamp}{suffix}.backup" for suffix in suffixes)
    path = next(path for path in paths if not path.exists())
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
