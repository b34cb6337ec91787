"""Reads a student's notebook, keeping only what they wrote."""

import json
from typing import Any

import nbformat

from ..cells import Cell
from ..errors import Held

MAX_CELLS = 5000
MAX_SOURCE = 10_000_000  # characters in all cells; pasted pictures are counted apart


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
        cells = [_cell(cell) for cell in notebook["cells"]]
    except (KeyError, TypeError, AttributeError, ValueError, nbformat.ValidationError):
        raise Unreadable("it is not laid out as a notebook") from None
    if len(cells) > MAX_CELLS or sum(len(cell.source) for cell in cells) > MAX_SOURCE:
        raise Held(
            f"Its notebook has over {MAX_CELLS:,} cells or {MAX_SOURCE:,} characters of text. "
            "Ask the student for a smaller one."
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
    )


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
