"""A notebook as students get it: a lesson has no outputs, and each ends with the way onward."""

import copy
import json
import posixpath
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from ..cells import NEXT_STEP, Json
from .handout import Step

_LINK_TARGET = re.compile(r"(?<=\]\()[^\s()#]+")


def students_copy(step: Step, onward: str, new_address: Callable[[str], str | None]) -> Json:
    """`new_address` is given the path that each link in a lesson leads to, and may change it."""
    notebook = copy.deepcopy(step.notebook)
    if step.is_lesson:
        notebook["metadata"].pop("widgets", None)
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
            else:
                cell["source"] = _LINK_TARGET.sub(
                    lambda target: new_address(linked_path(step.path, target[0])) or target[0],
                    "".join(cell["source"]),
                )
    else:
        onward = f"Restart the kernel, run all the cells, save, and hand this notebook in. {onward}"
    if onward:
        source = f"**Next.** {onward.strip()} {NEXT_STEP}"
        add_cell(notebook, len(notebook["cells"]), "next-step", cell_type="markdown", source=source)
    return notebook


def add_cell(notebook: Json, index: int, name: str, **cell: object) -> None:
    has_ids = notebook["nbformat_minor"] >= 5
    identity = {"id": f"course-{name}"} if has_ids else {}
    notebook["cells"].insert(index, {"metadata": {}, **cell, **identity})


def invitation(step: Step, address: str) -> str:
    verb = "Go on to the lesson" if step.is_lesson else "Open"
    return f"{verb} {link(step.title, address)}."


def link(words: str, address: str) -> str:
    plain = re.sub(r"([\\\[\]<>*_`])", r"\\\1", words)
    return f"[{plain}]({address})"


def relative_address(start: PurePosixPath, target: PurePosixPath) -> str:
    return quote(posixpath.relpath(target, start.parent))


def linked_path(start: PurePosixPath, address: str) -> str:
    """Where a link in the file `start` leads."""
    return posixpath.normpath(start.parent / unquote(address))


def as_file(notebook: Json) -> bytes:
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode(errors="replace") + b"\n"
