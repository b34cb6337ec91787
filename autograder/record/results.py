"""Each student's standing on an assignment, read back from the gradebook."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from nbgrader import api
from sqlalchemy import Connection, select

from ..course.assignment import Assignment
from ..course.folder import Course
from ..download.hand_ins import HandIn, other_assignments_participants, read_hand_ins
from .freshness import is_current
from .late import Lateness, apply_late_penalties, is_under_policy
from .ledger import Entry, can_record, read_entries

_BLANK = ("Not attempted", "This notebook was not handed in")


@dataclass(frozen=True)
class Question:
    notebook: str
    name: str
    points: float
    score: float | None  # None until it is marked
    needs_manual: bool
    explanation: str
    is_blank: bool = False  # not attempted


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
        ours = set(roster if is_under_policy(course, connection, assignment.name) else entries)
    lateness = apply_late_penalties(
        course, gradebook, assignment.name, ours & {only} if only else ours
    )
    with gradebook.engine.connect() as connection:
        grades = _rows(connection, assignment.name, api.Grade, only)
        comments = _rows(connection, assignment.name, api.Comment, only)
    submitters = set(course.submitters(assignment.name))
    enrolled = {s for s in roster if s in grades or s not in strangers}
    enrolled = {s for s in enrolled if not course.is_excluded(s)}
    again = f"Run `autograder grade {assignment.name}`."
    for student in [only] if only else sorted(enrolled | submitters):
        entry, rows = entries.get(student), grades.get(student, {})
        has_marks = any(
            r.auto_score is not None or r.manual_score is not None for r in rows.values()
        )
        if entry and entry.held and (rows or student in submitters):
            result = Result(student, "held", {}, entry.held)
        elif not can_record(student):
            result = Result(student, "held", {}, f"Rename its folder: it is not UTF-8. {again}")
        elif not rows and student not in submitters:
            result = Result(student, "missing", {})
        elif not (has_marks or (entry and rows)):
            result = Result(student, "held", {}, f"It has not been graded yet. {again}")
        elif (
            verify
            and entry
            and student in submitters
            and not is_current(course, assignment, student, entry)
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


Rows = dict[tuple[str, str], Any]  # by notebook and cell


def _rows(connection: Connection, assignment: str, model: Any, only: str | None) -> dict[str, Rows]:
    """Every grade or comment on an assignment, by student, in one query."""
    submitted, notebook = api.SubmittedAssignment, api.SubmittedNotebook
    query = (
        select(
            submitted.student_id,
            api.Notebook.name.label("notebook"),
            api.BaseCell.name.label("cell"),
            notebook.late_submission_penalty.label("penalty"),
            *(column for column in model.__table__.c if not column.name.endswith("id")),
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
    notebooks = {}
    for master in assignment.masters:
        details = entry.details.get(master.name, {})
        questions, penalty = [], 0.0
        for cell in master.cells:
            if row := grades.get((master.name, cell.grade_id)):
                base = row.auto_score if row.manual_score is None else row.manual_score
                explanation = details.get("cells", {}).get(cell.grade_id, {}).get("explanation", "")
                score = None if base is None else base + (row.extra_credit or 0)
                questions.append(
                    Question(
                        master.name,
                        cell.grade_id,
                        cell.points,
                        score,
                        row.needs_manual_grade,
                        explanation,
                        is_blank=explanation.startswith(_BLANK)
                        or (row.auto_score == 0 and not cell.is_test),
                    )
                )
                penalty = row.penalty or 0.0
        notebooks[master.name] = NotebookResult(
            tuple(questions),
            {
                c: r.manual_comment
                for (n, c), r in comments.items()
                if n == master.name and r.manual_comment
            },
            penalty,
            tuple(details.get("repairs", ())),
            tuple(details.get("warnings", ())),
        )
    is_waiting = any(q.needs_manual for notebook in notebooks.values() for q in notebook.questions)
    return Result(student, "needs-manual" if is_waiting else "graded", notebooks)
