"""A file that leads to the marking page, whose address is new each time. The report links to it."""

import os
from pathlib import Path

from markupsafe import Markup

from ..course.folder import Course
from ..files import replacing_file
from ..words import command

_START = Markup('<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>Marking</title>')
_OPEN = Markup('<meta http-equiv="refresh" content="0;url={0}"><p><a href="{0}">Go on</a></p>')
_CLOSED = Markup(
    "<p>The marking page is not running. In the course folder, run <code>{}</code>. "
    "Then reload this page.</p>"
)


def link_path(course: Course, assignment: str) -> Path:
    return course.reports / f"mark-{assignment}.html"


def write_link(course: Course, assignment: str, address: str = "") -> None:
    """Only its owner can read the token. With no address, it says how to start the page."""
    how = command("autograder mark", assignment).strip("`")
    body = _OPEN.format(address) if address else _CLOSED.format(how)
    with replacing_file(link_path(course, assignment)) as draft:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600 if address else 0o666)
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(_START + body)
