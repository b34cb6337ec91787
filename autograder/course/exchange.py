"""An exchange for a course that has none, so that nbgrader's tabs work on one computer."""

from pathlib import Path

from ..files import write_atomically
from .folder import DEFAULT_COURSE_ID, DEFAULT_EXCHANGE, Course


def provide_exchange(course: Course) -> Path | None:
    """Make an exchange and return the folder of its settings, unless there is one already."""
    if _has_exchange(course):
        return None
    home = course.own_folder / "lab"
    (home / "exchange").mkdir(parents=True, exist_ok=True)
    home.chmod(0o700)
    (home / "exchange").chmod(0o777)  # nbgrader warns of any other mode; `home` keeps others out
    lines = ["c = get_config()", f"c.Exchange.root = {str(home / 'exchange')!a}"]
    if "cache" not in course.config.Exchange:  # or every copy of a course lists the same hand-ins
        lines.append(f"c.Exchange.cache = {str(home / 'cache')!a}")
    if not course.directory.course_id:  # the exchange needs one, and the gradebook uses this
        lines.append(f"c.CourseDirectory.course_id = {DEFAULT_COURSE_ID!r}")
    write_atomically(home / "nbgrader_config.py", "\n".join([*lines, ""]).encode())
    write_atomically(home / ".gitignore", b"*\n")
    return home


def _has_exchange(course: Course) -> bool:
    sections = {name: s for name, s in course.config.items() if name.startswith("Exchange")}
    return (
        any("root" in section for section in sections.values())
        or bool(set(sections.get("ExchangeFactory", ())) - {"release_feedback"})
        or DEFAULT_EXCHANGE.is_dir()  # a hub may have one that no setting names
    )
