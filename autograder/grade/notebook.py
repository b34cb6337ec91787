"""Reads a student's notebook, keeping only what they wrote."""

import json
import re
from dataclasses import replace
from typing import Any

import nbformat

from ..cells import FEEDBACK_CELL, NEXT_NOTEBOOK, NEXT_STEP, SET_UP, Cell
from ..errors import Held
from ..limits import NOTEBOOK_CELLS, NOTEBOOK_CHARACTERS

# What the site and the zip add to an assignment: a line of prose, and a function and its call.
_ADDED_LINES = re.compile(
    rf"(?m)^(?:.*{NEXT_STEP}|{SET_UP}\(\)|(?:# @title .*\n)?def {SET_UP}\(\):(?:\n(?: .*)?$)*)"
)


class Unreadable(Exception):
    pass


def read_notebook(content: bytes) -> list[Cell]:
    if not content.strip():
        raise Unreadable("it is empty")
    try:
        notebook = json.loads(content, strict=False)
    except UnicodeDecodeError:
        raise Unreadable("it is not UTF-8 text") from None
    except (ValueError, RecursionError):
        is_json = content.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")
        raise Unreadable(
            "it is cut short or damaged" if is_json else "it is not a notebook"
        ) from None
    try:
        if "worksheets" in notebook:
            notebook = nbformat.convert(nbformat.reader.reads(json.dumps(notebook)), 4)
        cells = _without_additions([_cell(cell) for cell in notebook["cells"]])
    except (KeyError, TypeError, AttributeError, ValueError, nbformat.ValidationError):
        raise Unreadable("it is not laid out as a notebook") from None
    if len(cells) > NOTEBOOK_CELLS or sum(len(cell.source) for cell in cells) > NOTEBOOK_CHARACTERS:
        raise Held(
            f"It has over {NOTEBOOK_CELLS:,} cells or {NOTEBOOK_CHARACTERS:,} characters.",
            "Ask the student for a smaller one.",
        )
    return cells


def _cell(cell: Any) -> Cell:
    source = "".join(cell.get("source") or "").replace("\r\n", "\n").replace("\r", "\n")
    kind = cell.get("cell_type")
    return Cell(
        kind if kind in ("code", "markdown") else "raw",
        source.lstrip("\ufeff").encode(errors="replace").decode(),
        str(cell.get("id", "")),
        _mapping(_mapping(cell.get("metadata")).get("nbgrader")),
        _mapping(cell.get("attachments")),
        saved_errors=_saved_errors(cell.get("outputs")),
    )


def _without_additions(cells: list[Cell]) -> list[Cell]:
    """The files that the set-up would unpack may be out of date. What a student added stays."""
    kept = []
    for cell in cells:
        rest = _ADDED_LINES.sub("", cell.source)
        if rest == cell.source or rest.strip():
            kept.append(replace(cell, source=rest))
    return kept


def _saved_errors(outputs: Any) -> list[str]:
    outputs = map(_mapping, outputs if isinstance(outputs, list) else [])
    return [f"{each['ename']}: {each.get('evalue')}" for each in outputs if "ename" in each]


def without_feedback(cells: list[Cell]) -> list[list[Cell]]:
    """A marked copy has our own cells in it, and may hold several notebooks end to end."""
    notebooks: list[list[Cell]] = [[]]
    for cell in cells:
        if cell.source.startswith(NEXT_NOTEBOOK):
            notebooks.append([])
        elif not cell.source.startswith(FEEDBACK_CELL):
            notebooks[-1].append(cell)
    return notebooks


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
