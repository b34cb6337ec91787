"""A student's standing on an assignment."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from nbgrader import api
from sqlalchemy import Connection, select

from .cells import Cell, Json
from .course.assignment import Assignment, Master
from .course.folder import Course
from .grade.explain import NOT_ATTEMPTED, NOT_HANDED_IN
from .gradebook.hand_ins import HandIn, other_assignments_participants, read_hand_ins
from .gradebook.ledger import Entry, can_record, is_current, read_entries
from .late import Lateness, apply_late_penalties, inherit_penalties, is_under_policy
from .words import command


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


Rows = dict[tuple[str, str], Any]  # by notebook and cell
_GRADE, _COMMENT = (
    ("score", "auto_score", "manual_score", "needs_manual_grade"),
    ("manual_comment",),
)


def read_results(
    course: Course,
    gradebook: api.Gradebook,
    assignment: Assignment,
    verify: bool = True,
    only: str | None = None,
) -> Iterator[Result]:
    """One result a student, in order. `verify` holds back marks that are out of date."""
    with gradebook.engine.begin() as connection:
        entries = read_entries(connection, assignment.name)
        hand_ins = read_hand_ins(connection, assignment.name, only)
        strangers = other_assignments_participants(connection, assignment.name)
        roster = {row.id: row for row in connection.execute(api.Student.__table__.select())}
        # Without our policy, what plain nbgrader graded keeps the penalty that it was given.
        ours = {student for student, entry in entries.items() if entry.fingerprint}
        if is_under_policy(course, connection, assignment.name):
            inherit_penalties(connection, assignment.name, set(roster) - ours)
            ours = set(roster)
    lateness = apply_late_penalties(
        course, gradebook, assignment.name, ours & {only} if only else ours
    )
    with gradebook.engine.connect() as connection:
        grades = _rows(connection, assignment.name, api.Grade, _GRADE, only)
        comments = _rows(connection, assignment.name, api.Comment, _COMMENT, only)
    submitters = set(course.submitters(assignment.name))
    enrolled = {s for s in roster if s in grades or s not in strangers}
    enrolled = {s for s in enrolled if not course.is_excluded(s)}
    again = f"Run {command('autograder grade', assignment.name)}."
    for student in [only] if only else sorted(enrolled | submitters):
        entry, rows = entries.get(student), grades.get(student, {})
        has_marks = any(map(_is_marked, rows.values()))
        if entry and entry.held and (rows or student in submitters):
            result = Result(student, "held", {}, entry.held)
        elif not can_record(student):
            result = Result(student, "held", {}, f"Rename its folder: it is not UTF-8. {again}")
        elif not rows and student not in submitters:
            result = Result(student, "missing", {})
        elif not (has_marks or (entry and rows)):
            result = Result(student, "held", {}, f"It has not been graded yet. {again}")
        elif (
            verify and student in submitters and not is_current(course, assignment, student, entry)
        ):
            reason = f"It or its tests changed after grading. {again}"
            result = Result(student, "held", {}, reason)
        else:
            result = _marked(student, assignment, entry or Entry(), rows, comments.get(student, {}))
            result = replace(result, lateness=lateness.get(student, Lateness()))
        yield _identified(result, roster.get(student), hand_ins.get(student))


def _identified(result: Result, enrolment: Any, hand_in: HandIn | None) -> Result:
    name, aliases = "", ()
    if enrolment:
        name = " ".join(filter(None, [enrolment.first_name, enrolment.last_name]))
        aliases = tuple(filter(None, [enrolment.lms_user_id, enrolment.email]))
    name = name or (hand_in.name if hand_in else "")
    return replace(result, name=name, aliases=aliases, hand_in=hand_in)


def _rows(
    connection: Connection, assignment: str, model: Any, fields: tuple[str, ...], only: str | None
) -> dict[str, Rows]:
    """Every grade or comment on an assignment, by student, in one query."""
    submitted, notebook = api.SubmittedAssignment, api.SubmittedNotebook
    query = (
        select(
            submitted.student_id,
            api.Notebook.name.label("notebook"),
            api.BaseCell.name.label("cell"),
            notebook.late_submission_penalty.label("penalty"),
            *(getattr(model, field).label(field) for field in fields),
        )
        .select_from(model)
        .join(api.BaseCell, api.BaseCell.id == model.cell_id)
        .join(notebook, notebook.id == model.notebook_id)
        .join(api.Notebook, api.Notebook.id == notebook.notebook_id)
        .join(submitted, submitted.id == notebook.assignment_id)
        .join(api.Assignment, api.Assignment.id == submitted.assignment_id)
        .where(api.Assignment.name == assignment, *([submitted.student_id == only] if only else []))
    )
    rows: dict[str, Rows] = defaultdict(dict)
    for row in connection.execute(query):
        rows[row.student_id][row.notebook, row.cell] = row
    return rows


def _marked(
    student: str, assignment: Assignment, entry: Entry, grades: Rows, comments: Rows
) -> Result:
    notebooks = {
        master.name: _notebook(master, entry.details.get(master.name, {}), grades, comments)
        for master in assignment.masters
    }
    is_waiting = any(q.needs_manual for notebook in notebooks.values() for q in notebook.questions)
    return Result(student, "needs-manual" if is_waiting else "graded", notebooks)


def _notebook(master: Master, details: Json, grades: Rows, comments: Rows) -> NotebookResult:
    questions, penalty = [], 0.0
    for cell in master.cells:
        if row := grades.get((master.name, cell.grade_id)):
            explanation = details.get("cells", {}).get(cell.grade_id, {}).get("explanation", "")
            questions.append(_question(master, cell, row, explanation))
            penalty = row.penalty or 0.0
    written = {
        cell: row.manual_comment
        for (notebook, cell), row in comments.items()
        if notebook == master.name and row.manual_comment
    }
    repairs, warnings = (tuple(details.get(kind, ())) for kind in ("repairs", "warnings"))
    return NotebookResult(tuple(questions), written, penalty, repairs, warnings)


def _question(master: Master, cell: Cell, row: Any, explanation: str) -> Question:
    score, waits = row.score if _is_marked(row) else None, row.needs_manual_grade
    is_untouched = row.auto_score == 0 and not cell.is_test
    is_blank = is_untouched or explanation.startswith((NOT_ATTEMPTED, NOT_HANDED_IN))
    return Question(master.name, cell.grade_id, cell.points, score, waits, explanation, is_blank)


def _is_marked(grade: Any) -> bool:
    """nbgrader's `score` is 0 for an answer that no one has marked."""
    return grade.auto_score is not None or grade.manual_score is not None
