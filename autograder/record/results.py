"""A student's standing on an assignment."""

from dataclasses import dataclass

from ..download.hand_ins import HandIn
from .late import Lateness


@dataclass(frozen=True)
class Question:
    notebook: str
    name: str
    points: float
    score: float | None  # None until it is marked
    needs_manual: bool
    explanation: str
    is_blank: bool = False  # not attempted

    @property
    def outcome(self) -> str:
        if self.score is None or self.needs_manual:
            return "unmarked"
        if self.score >= self.points:
            return "right"
        if self.score > 0:
            return "part"
        return "blank" if self.is_blank else "wrong"

    @property
    def why_lost(self) -> str:
        return self.explanation if self.score is not None and self.score < self.points else ""


@dataclass(frozen=True)
class NotebookResult:
    questions: tuple[Question, ...]
    comments: dict[str, str]  # the marker's, by cell
    penalty: float
    repairs: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def score(self) -> float:
        return max(0.0, sum(question.score or 0 for question in self.questions) - self.penalty)


@dataclass(frozen=True)
class Result:
    student: str
    status: str  # "graded", "needs-manual", "held" or "missing"
    notebooks: dict[str, NotebookResult]  # empty if held or missing
    reason: str = ""  # why it is held
    name: str = ""
    aliases: tuple[str, ...] = ()  # the LMS user id and email address in nbgrader's roster
    hand_in: HandIn | None = None
    lateness: Lateness = Lateness()

    @property
    def who(self) -> str:
        """The id, with the name where there is one."""
        is_named = self.name and self.name != self.student
        return f"{self.name} ({self.student})" if is_named else self.student

    @property
    def penalty(self) -> float:
        return sum(notebook.penalty for notebook in self.notebooks.values())

    @property
    def score(self) -> float | None:
        return sum(n.score for n in self.notebooks.values()) if self.notebooks else None

    @property
    def questions(self) -> list[Question]:
        return [question for notebook in self.notebooks.values() for question in notebook.questions]
