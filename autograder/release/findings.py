"""A fault in the instructor's own files: where it is, what it is, and how to mend it."""

from dataclasses import dataclass

from ..cells import Cell
from ..errors import CannotStart


@dataclass(frozen=True)
class Finding:
    file: str
    place: str  # a cell or an entry; empty where the whole file is meant
    problem: str
    cure: str

    @property
    def where(self) -> str:
        return f"{self.file}, {self.place}" if self.place else self.file

    def __str__(self) -> str:
        return " ".join(f"{self.where}: {self.problem} {self.cure}".split())


class Refused(CannotStart):
    """The assignment was not built, and nothing was changed."""

    def __init__(self, name: str, findings: list[Finding]) -> None:
        self.findings = findings
        super().__init__(f"{name} was not built. {' '.join(map(str, findings))}")


def cell_place(index: int, cell: Cell) -> str:
    """Jupyter shows no cell numbers, so the id or the first words go with it."""
    opening = cell.lines[0].strip()[:40] if cell.lines else "empty"
    return f"cell {index + 1} ({cell.grade_id or opening})"
