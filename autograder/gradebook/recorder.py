"""Writes a submission's marks, or its hold, in one transaction.

nbgrader's API commits once a cell, so this uses its tables directly.
"""

from dataclasses import replace
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import Connection, Row, Table, bindparam, select

from ..cells import Json
from ..course.assignment import Assignment, read_cells
from ..course.folder import Course
from ..errors import CannotStart
from ..files import replacing_folder, write_files
from ..grade.answers import work_digests
from ..grade.autograded import notebook_bytes
from ..grade.grader import GradedNotebook
from ..grade.marks import Mark
from ..late import inherit_penalties
from ..restore import restore
from .ledger import Entry, is_same_submission, read_entries, write_entry

_STUDENTS: Table = api.Student.__table__
_SUBMISSIONS: Table = api.SubmittedAssignment.__table__
_NOTEBOOKS: Table = api.SubmittedNotebook.__table__
_GRADES: Table = api.Grade.__table__
_COMMENTS: Table = api.Comment.__table__


class Recorder:
    def __init__(self, course: Course, gradebook: api.Gradebook, assignment: Assignment) -> None:
        self._course, self._gradebook, self._name = course, gradebook, assignment.name
        row = gradebook.find_assignment(assignment.name)
        self._assignment_id = row.id
        self.has_due_date = row.duedate is not None
        self._cells = {
            notebook.name: (
                notebook.id,
                {cell.name: cell.id for cell in (*notebook.grade_cells, *notebook.task_cells)},
                {cell.name: cell.id for cell in (*notebook.solution_cells, *notebook.task_cells)},
            )
            for notebook in row.notebooks
        }
        self.enrolled = {student.id for student in gradebook.students}
        self.submitted = {each.student_id: each.timestamp for each in row.submissions}
        gradebook.db.commit()
        with gradebook.engine.begin() as connection:
            self.entries = read_entries(connection, assignment.name)

    def record(
        self,
        student: str,
        graded: list[GradedNotebook],
        stamps: dict[str, bytes],
        timestamp: datetime | None,
        fingerprint: str,
    ) -> None:
        earlier = {g.master.name: self._earlier_work(student, g) for g in graded}
        entry = self.entries.get(student, Entry())
        is_taken_over = (
            not entry.fingerprint
            and self.submitted.get(student) == timestamp
            and any(earlier.values())
        )
        if is_same_submission(fingerprint, entry.fingerprint):
            earlier = {name: {} for name in earlier}  # an edit to the assignment changes no answer
        elif not entry.details and any(earlier.values()):
            # Stored before the notebooks that it came from are replaced.
            details = {
                name: {"cells": {cell: {"work": digest} for cell, digest in work.items()}}
                for name, work in earlier.items()
            }
            with self._gradebook.engine.begin() as connection:
                write_entry(connection, self._name, student, replace(entry, details=details))
        with replacing_folder(self._course.autograded(student, self._name)) as folder:
            for notebook in graded:
                if notebook.restored:
                    own = {f"{notebook.master.name}.ipynb": notebook_bytes(notebook)}
                    write_files(folder, notebook.files | stamps | own)
        entry = Entry(fingerprint, details={g.master.name: _details(g) for g in graded})
        with self._gradebook.engine.begin() as connection:
            if is_taken_over:
                inherit_penalties(connection, self._name, {student})
            _upsert(connection, _STUDENTS, {"id": student}, {})
            key = {"assignment_id": self._assignment_id, "student_id": student}
            submission = _upsert(connection, _SUBMISSIONS, key, {"timestamp": timestamp})
            for notebook in graded:
                self._save(connection, submission, notebook, earlier[notebook.master.name])
            write_entry(connection, self._name, student, entry)
        self.entries[student] = entry

    def hold(self, student: str, reason: str) -> None:
        """An earlier mark stays. A row with no marks goes, or it would be read as a zero."""
        entry = replace(self.entries.get(student, Entry()), held=reason)
        with self._gradebook.engine.begin() as connection:
            write_entry(connection, self._name, student, entry)
        self.entries[student] = entry
        if student in self.submitted:
            notebooks = self._gradebook.find_submission(self._name, student).notebooks
            marks = [m for n in notebooks for g in n.grades for m in (g.auto_score, g.manual_score)]
            comments = [comment.manual_comment for n in notebooks for comment in n.comments]
            if all(value is None for value in (*marks, *comments)):
                self._gradebook.remove_submission(self._name, student)
            self._gradebook.db.commit()

    def _earlier_work(self, student: str, graded: GradedNotebook) -> dict[str, str]:
        """Digests of the answers that any manual marks were given for."""
        master = graded.master
        if details := self.entries.get(student, Entry()).details.get(master.name):
            return {name: cell["work"] for name, cell in details["cells"].items()}
        path = self._course.autograded(student, self._name) / f"{master.name}.ipynb"
        try:  # graded by plain nbgrader
            return work_digests(restore(master, read_cells(path)[0])) if path.exists() else {}
        except CannotStart:
            return {}

    def _save(
        self, connection: Connection, submission: str, graded: GradedNotebook, work: dict[str, str]
    ) -> None:
        notebook_id, grade_cells, comment_cells = self._cells[graded.master.name]
        key = {"assignment_id": submission, "notebook_id": notebook_id}
        notebook = _upsert(connection, _NOTEBOOKS, key, {})
        old_grades = _rows_by_cell(connection, _GRADES, notebook)
        grades = {}
        for name, cell in grade_cells.items():
            mark = graded.marks.by_id[name]
            needs_person = _needs_person(mark, old_grades.get(cell), work.get(name, mark.work))
            grades[cell] = {"auto_score": mark.score, "needs_manual_grade": needs_person}
        comments = {
            cell: {"auto_comment": "No response." if name in graded.marks.unanswered else None}
            for name, cell in comment_cells.items()
        }
        _save_rows(connection, _GRADES, notebook, old_grades, grades)
        old_comments = _rows_by_cell(connection, _COMMENTS, notebook)
        _save_rows(connection, _COMMENTS, notebook, old_comments, comments)


def _needs_person(mark: Mark, old: Row[Any] | None, marked_work: str) -> bool:
    if old is None or old.manual_score is None:
        return mark.score is None or mark.is_doubtful
    # Mending an earlier answer, or the test, can change the result under an unchanged answer.
    is_overtaken = None not in (mark.score, old.auto_score) and mark.score not in (
        old.auto_score,
        old.manual_score,
    )
    return bool(old.needs_manual_grade) or mark.work != marked_work or is_overtaken


def _details(graded: GradedNotebook) -> Json:
    marks = graded.marks.by_id
    cells = {name: {"work": m.work, "explanation": m.explanation} for name, m in marks.items()}
    return {"repairs": graded.repairs, "warnings": graded.marks.notes, "cells": cells}


def _upsert(connection: Connection, table: Table, key: Json, values: Json) -> str:
    found: str | None = connection.scalar(select(table.c.id).filter_by(**key))
    if found is None:
        row = {"id": api.new_uuid(), **key, **values}
        connection.execute(table.insert(), row)
        return str(row["id"])
    if values:
        connection.execute(table.update().filter_by(id=found), values)
    return found


def _rows_by_cell(connection: Connection, table: Table, notebook: str) -> dict[str, Row[Any]]:
    rows = connection.execute(table.select().filter_by(notebook_id=notebook))
    return {row.cell_id: row for row in rows}


def _save_rows(
    connection: Connection,
    table: Table,
    notebook: str,
    old: dict[str, Row[Any]],
    new: dict[str, dict[str, Any]],
) -> None:
    """Touches only the columns in `new`, so manual marks and comments stay."""
    if added := [
        {"cell_id": c, "notebook_id": notebook, **v} for c, v in new.items() if c not in old
    ]:
        connection.execute(table.insert(), added)
    if changed := [{"row": old[cell].id, **values} for cell, values in new.items() if cell in old]:
        connection.execute(table.update().where(table.c.id == bindparam("row")), changed)
