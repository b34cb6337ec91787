"""Guards the one thing that cannot be made again: the marks and comments that people gave."""

import hashlib
from datetime import datetime
from pathlib import Path

from sqlalchemy import URL, Engine, MetaData, create_engine, make_url, or_, quoted_name, select

from ..course.folder import Course
from ..errors import CannotStart
from ..files import first_unused, replacing_file
from .marking_log import MarkingLog
from .records import COMMENTS, GRADES, Records

_KEPT = 10


def back_up_before_build(engine: Engine, folder: Path) -> Path:
    """Never overwrites an earlier copy."""
    stamp = f"{datetime.now():%Y-%m-%d-%H%M%S}"
    path = first_unused(lambda number: folder / f"gradebook.db.{stamp}{number}.backup")
    _copy(engine, path)
    return path


def back_up_marking(course: Course, records: Records) -> None:
    """Keeps the last few copies, making one whenever a person has marked since the last."""
    by_hand = or_(GRADES.c.manual_score.is_not(None), GRADES.c.extra_credit != 0)
    marks = select(GRADES.c.id, GRADES.c.manual_score, GRADES.c.extra_credit).where(by_hand)
    comments = select(COMMENTS.c.id, COMMENTS.c.manual_comment).where(
        COMMENTS.c.manual_comment != ""
    )
    with records.transaction() as connection:
        rows = sorted(
            ascii(row) for query in (marks, comments) for row in connection.execute(query)
        )
        if changes := MarkingLog(connection, records.assignment).length():
            rows.append(str(changes))  # ticks and items can change and leave every score as it was
    digest = hashlib.sha256("".join(rows).encode()).hexdigest()[:8]
    backups = _backups(course)
    if not rows or (backups and backups[-1].stem.endswith(digest)):
        return
    name = f"gradebook-{datetime.now():%Y-%m-%d-%H%M%S%f}-{digest}.db"
    _copy(records.gradebook.engine, course.own_folder / "backups" / name)
    for old in _backups(course)[:-_KEPT]:
        old.unlink()


def has_gradebook(course: Course) -> bool:
    """Opening a SQLite file that is not there would make it."""
    url = make_url(course.directory.db_url)
    if url.get_backend_name() != "sqlite":
        return True
    path = course.root / (url.database or "")
    return path.is_file() and path.stat().st_size > 0


def refuse_if_marks_are_lost(course: Course, name: str) -> None:
    """Making the gradebook afresh would quietly lose every manual mark."""
    if not course.names_in(course.autograded("\0", name)):
        return
    if has_gradebook(course):
        with course.gradebook() as gradebook:
            records = Records(gradebook, name)
            if records.fact("grading", "prompts") or records.entries() or records.submissions():
                return
    copies = [*_backups(course), *course.root.glob("gradebook.db.*.backup")]
    newest = max(copies, key=lambda path: path.stat().st_mtime, default=None)
    cure = f"Copy {course.show(newest)} to gradebook.db" if newest else "Put the gradebook back"
    graded = course.show(course.autograded("STUDENT", name))
    raise CannotStart(
        f"The gradebook is missing or has no marks for {name}, yet there is graded work in "
        f"{graded}/. {cure}, so that manual marks are not lost. "
        "To grade afresh without them, first move those folders away."
    )


def _backups(course: Course) -> list[Path]:
    return sorted((course.own_folder / "backups").glob("gradebook-*.db"))


def _copy(engine: Engine, path: Path) -> None:
    """What has been committed, as a SQLite file whatever database it is kept in."""
    tables = MetaData()
    tables.reflect(engine)
    for table in tables.tables.values():
        for index in table.indexes:  # MySQL lets two tables use one name, and SQLite does not
            index.name = quoted_name(f"{table.name}_{index.name}", None)
        for column in table.columns:
            column.type, column.server_default = column.type.as_generic(), None
            if hasattr(column.type, "collation"):  # MySQL's mean nothing to SQLite
                column.type.collation = None
    with replacing_file(path) as draft:
        copy = create_engine(URL.create("sqlite", database=str(draft)))
        try:
            with engine.connect() as source, copy.begin() as target:
                tables.create_all(target)
                for table in tables.sorted_tables:
                    for rows in source.execute(table.select()).mappings().partitions(5000):
                        target.execute(table.insert(), [dict(row) for row in rows])
        finally:
            copy.dispose()
