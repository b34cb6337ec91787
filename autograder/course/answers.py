"""Known right and wrong answers, from the answers.toml beside an assignment."""

import copy
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..cells import Cell, Json
from ..errors import CannotStart
from .folder import ANSWERS_FILE

# For each kind of entry, the keys that it must have and those that it may.
_KEYS = {
    "right": (("question", "code"), ("notebook",)),
    "wrong": (("question", "code"), ("says", "notebook")),
    "written": (("question", "text"), ("notebook",)),
    "equivalent": (("question", "line", "why"), ()),
}


@dataclass(frozen=True)
class KnownAnswer:
    kind: str  # "right", "wrong" or "written"
    question: str  # the id of the cell that holds the marks
    text: str  # the whole answer cell
    says: str = ""  # part of the message that a wrong answer must get
    notebook: str = ""  # needed only where two notebooks share the question's id
    number: int = 1  # among the question's entries of this kind
    is_in_file: bool = True  # or else in the test cell

    @property
    def label(self) -> str:
        return f"[[{self.kind}]] {self.number} for {self.question}"

    @property
    def origin(self) -> str:
        return (
            f"{self.label} of {ANSWERS_FILE}" if self.is_in_file else f'the mistake "{self.says}"'
        )


@dataclass(frozen=True)
class Equivalent:
    """A mutant that the instructor has judged to be as right as the solution."""

    question: str
    line: str
    why: str


def read_answers(source: Path) -> list[KnownAnswer]:
    tables, answers = _read(source / ANSWERS_FILE), []
    for kind, field in (("right", "code"), ("wrong", "code"), ("written", "text")):
        seen: Counter[str] = Counter()
        for entry in tables.get(kind, []):
            question, text = entry["question"], entry[field].strip("\n")
            seen[question] += 1
            says, notebook = entry.get("says", ""), entry.get("notebook", "")
            answers.append(KnownAnswer(kind, question, text, says, notebook, seen[question]))
    return answers


def read_equivalents(source: Path) -> list[Equivalent]:
    entries = _read(source / ANSWERS_FILE).get("equivalent", [])
    return [Equivalent(entry["question"], entry["line"].strip(), entry["why"]) for entry in entries]


def _read(path: Path) -> Json:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
        for kind, entries in tables.items():
            _validate(kind, entries)
    except ValueError as error:
        raise CannotStart(f"{path} cannot be read ({error}). Mend it and try again.") from error
    return tables


def _validate(kind: str, entries: object) -> None:
    """A misspelt heading or key would switch a check off without a word."""
    if kind not in _KEYS or not isinstance(entries, list):
        raise ValueError(f"{kind} is not one of {', '.join(f'[[{k}]]' for k in _KEYS)}")
    required, optional = _KEYS[kind]
    for number, entry in enumerate(entries, 1):
        name, given = f"[[{kind}]] entry {number}", entry if isinstance(entry, dict) else {}
        for key in (*given, *required):
            if key not in required + optional:
                raise ValueError(f"{name} has {key}, but takes {', '.join(required + optional)}")
            if not isinstance(given.get(key), str):
                raise ValueError(f"{name} needs {key}, as text in quotes")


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
