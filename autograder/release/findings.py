"""A fault in the instructor's own files: where it is, what it is, and how to mend it."""

from dataclasses import dataclass, replace

from ..cells import Cell
from ..errors import CannotStart
from ..words import count

_MOST_REPEATS = 5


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
        super().__init__(f"{name} was not built. {' '.join(map(str, merged(findings)))}")


def cell_place(index: int, cell: Cell) -> str:
    """Jupyter shows no cell numbers, so the id or the first words go with it."""
    opening = cell.lines[0].strip()[:40] if cell.lines else "empty"
    return f"cell {index + 1} ({cell.grade_id or opening})"


def merged(findings: list[Finding]) -> list[Finding]:
    """A fault that many cells share is said once."""
    alike: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.problem, finding.cure), []).append(finding)
    kept = []
    for group in alike.values():
        if len(group) > _MOST_REPEATS and all(finding.place for finding in group):
            files = count(len({finding.file for finding in group}), "notebook")
            place = f"{group[0].place}, and {len(group) - 1} more cells in {files}"
            group = [replace(group[0], place=place)]
        kept += group
    return kept
