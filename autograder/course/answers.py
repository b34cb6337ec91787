"""Known right and wrong answers, from the answers.toml beside an assignment."""

import copy
import tomllib
from dataclasses import dataclass
from pathlib import Path

from ..cells import Cell, Json
from ..errors import CannotStart
from .assignment import ANSWERS_FILE


@dataclass(frozen=True)
class KnownAnswer:
    kind: str  # "right", "wrong" or "written"
    question: str  # the id of the cell that holds the marks
    text: str  # the whole answer cell
    says: str = ""  # part of the message that a wrong answer must get


def read_answers(source: Path) -> list[KnownAnswer]:
    path = source / ANSWERS_FILE
    if not path.exists():
        return []
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return [
            KnownAnswer(kind, entry["question"], entry[field].strip("\n"), entry.get("says", ""))
            for kind, field in (("right", "code"), ("wrong", "code"), ("written", "text"))
            for entry in tables.get(kind, [])
        ]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"an entry has no {error}" if isinstance(error, KeyError) else error
        raise CannotStart(f"{path} cannot be read ({cause}). Mend it and try again.") from error


def answer_cell(cells: list[Cell] | tuple[Cell, ...], question: str) -> Cell | None:
    """The cell that a question is answered in: itself, or the last answer cell before its test."""
    answer = None
    for cell in cells:
        answer = cell if cell.is_answer else answer
        if cell.grade_id == question:
            return answer
    return None


def filled_in(release: Json, answers: dict[str, str]) -> Json:
    """A released notebook with these texts in its answer cells, by cell id."""
    notebook = copy.deepcopy(release)
    for cell in notebook["cells"]:
        cell["source"] = answers.get(Cell.from_json(cell).grade_id, cell["source"])
    return notebook
