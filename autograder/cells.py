"""Notebook cells as plain data, shared by every stage."""

import ast
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

Json = dict[str, Any]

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
    def points(self) -> float:
        return float(self.nbgrader.get("points", 0)) if self.is_graded else 0.0

    @cached_property
    def lines(self) -> tuple[str, ...]:
        """The text without the blank lines and trailing spaces that editors add and remove."""
        return tuple(line.rstrip() for line in self.source.split("\n") if line.strip())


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
