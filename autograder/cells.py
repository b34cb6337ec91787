"""Notebook cells as plain data, shared by every stage."""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

Json = dict[str, Any]

# Cells that we add to a marked copy start with these, so that it can be handed in again.
FEEDBACK_CELL, NEXT_NOTEBOOK = "<!-- feedback -->", "<!-- feedback: next notebook -->"
# The zip and the site end a line with the first, and call a function of the second name.
NEXT_STEP, SET_UP = "<!-- next step -->", "_set_up_this_notebook"

_CELL_ID = re.compile(r"(?!autograder-)[A-Za-z0-9_-]{1,64}")
_MAGIC = re.compile(r"^([ \t]*)(?:[\w, ]+=[ \t]*)?(?:%[%a-zA-Z]|![^=]).*$", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    """A cell's kind ("code", "markdown" or "raw"), its text and its nbgrader metadata."""

    kind: str
    source: str
    id: str = ""
    nbgrader: Json = field(default_factory=dict)
    attachments: Json = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    saved_errors: list[str] = field(default_factory=list)  # from the run on their own machine

    @classmethod
    def from_json(cls, cell: Json) -> "Cell":
        return cls(
            cell["cell_type"],
            "".join(cell["source"]),
            cell.get("id", ""),
            dict(cell["metadata"].get("nbgrader", {})),
            cell.get("attachments", {}),
            list(cell["metadata"].get("tags") or []),
        )

    def to_json(self, outputs: Sequence[Json] = (), count: int | None = None) -> Json:
        metadata = {"nbgrader": self.nbgrader} if self.nbgrader else {}
        content: Json = {"cell_type": self.kind, "source": self.source, "metadata": metadata}
        content["id"] = self.id
        if self.kind == "code":
            return content | {"outputs": list(outputs), "execution_count": count}
        return content | ({"attachments": self.attachments} if self.attachments else {})

    @property
    def grade_id(self) -> str:
        return str(self.nbgrader.get("grade_id", ""))

    @property
    def is_answer(self) -> bool:
        return bool(self.nbgrader.get("solution"))

    @property
    def is_task(self) -> bool:
        return bool(self.nbgrader.get("task"))

    @property
    def is_graded(self) -> bool:
        return bool(self.nbgrader.get("grade")) or self.is_task

    @property
    def is_test(self) -> bool:
        return self.is_graded and self.kind == "code" and not self.is_answer

    @property
    def is_locked(self) -> bool:
        return not self.is_answer and (self.is_graded or bool(self.nbgrader.get("locked")))

    @property
    def is_meant_to_fail(self) -> bool:
        """By the tags and comments that nbconvert and nbval know."""
        is_tagged = {"raises-exception", "nbval-raises-exception"} & set(self.tags)
        return bool(is_tagged) or "NBVAL_RAISES_EXCEPTION" in self.source

    @property
    def points(self) -> float:
        return float(self.nbgrader.get("points", 0)) if self.is_graded else 0.0

    @cached_property
    def lines(self) -> tuple[str, ...]:
        """The text without the blank lines and trailing spaces that editors add and remove."""
        return tuple(line.rstrip() for line in self.source.split("\n") if line.strip())


def notebook_json(cells: Iterable[Json], metadata: Json) -> bytes:
    """Written directly, since nbformat would validate it each time."""
    by_id: dict[str, Json] = {}
    for index, cell in enumerate(cells):
        is_usable = _CELL_ID.fullmatch(cell["id"]) and cell["id"] not in by_id
        by_id[cell["id"] if is_usable else f"autograder-{index}"] = cell
    listed = [cell | {"id": cell_id} for cell_id, cell in by_id.items()]
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": listed}
    return json.dumps(notebook, ensure_ascii=False).encode(errors="replace")


def language(kernelspec: Json) -> str:
    return str(kernelspec.get("language", "python")).lower()


def parse(source: str) -> ast.Module | None:
    """A code cell's syntax tree, with IPython's magics masked. None where it is not Python."""
    for text in (source, _MAGIC.sub(r"\1pass", source)):
        try:
            return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None
