"""Writes a submission's marks, or its hold, in one transaction.

nbgrader's API commits once a cell, so this uses its tables directly.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Table, bindparam

from ..course.assignment import Assignment, read_cells
from ..course.folder import Course
from ..errors import CannotStart
from ..files import replacing_folder, write_files
from ..grade.answers import answer_digests
from ..grade.autograded import notebook_bytes
from ..grade.marks import GradedNotebook, Mark
from ..grade.review import Key, Recorded, is_the_machines, limits_met, needs_person
from ..restore import restore
from ..words import number
from .by_hand import withdraw_hand_mark
from .facts import write_facts
from .ledger import Entry, NotebookEntry, create_ledger, write_entry
from .records import COMMENTS, GRADES, NOTEBOOKS, STUDENTS, SUBMISSIONS, Records, upsert


@dataclass(frozen=True)
class GradedSubmission:
    notebooks: list[GradedNotebook]
    stamps: dict[str, bytes]  # the files that nbgrader's exchange put in its folder
    time: datetime | None
    fingerprint: str
    is_resubmitted: bool
    policy_digest: str


class Recorder:
    def __init__(self, course: Course, records: Records, assignment: Assignment) -> None:
        self._course, self._records, self._assignment = course, records, assignment
        row = records.gradebook.find_assignment(assignment.name)
        self._assignment_id = row.id
        self._cells = {
            notebook.name: (
                notebook.id,
                {cell.name: cell.id for cell in (*notebook.grade_cells, *notebook.task_cells)},
                {cell.name: cell.id for cell in (*notebook.solution_cells, *notebook.task_cells)},
            )
            for notebook in row.notebooks
        }
        with records.transaction() as connection:
            create_ledger(connection)
        self.entries, self.stored = records.entries(), records.submissions()

    def recorded(self, student: str) -> dict[Key, Recorded]:
        """The student's marks as they were when this run began."""
        if student not in self.stored:
            return {}
        if not self.entries.get(student, Entry()).notebooks:
            self._take_over(student)
        entry, recorded = self.entries.get(student, Entry()), {}
        for name, notebook in self.stored[student].notebooks.items():
            marks = entry.notebooks.get(name, NotebookEntry()).marks
            for cell, grade in notebook.grades.items():
                mark = replace(marks.get(cell, Mark(None)), score=grade.auto_score)
                recorded[name, cell] = Recorded(mark, grade.manual_score, grade.needs_manual_grade)
        return recorded

    def _take_over(self, student: str) -> None:
        """Note which answers plain nbgrader's marks are for, before its notebooks are replaced."""
        notebooks = {}
        for master in self._assignment.masters:
            path = self._course.autograded(student, self._assignment.name) / f"{master.name}.ipynb"
            try:
                digests = answer_digests(restore(master, read_cells(path)[0]))
            except CannotStart:
                continue
            notebooks[master.name] = NotebookEntry({c: Mark(None, d) for c, d in digests.items()})
        if notebooks:
            self._save_entry(
                student, replace(self.entries.get(student, Entry()), notebooks=notebooks)
            )

    def record(self, student: str, graded: GradedSubmission) -> None:
        with replacing_folder(self._course.autograded(student, self._assignment.name)) as folder:
            for notebook in graded.notebooks:
                if notebook.run:
                    own = {f"{notebook.master.name}.ipynb": notebook_bytes(notebook.run)}
                    write_files(folder, notebook.files | graded.stamps | own)

        notes = {each.master.name: _entry(each, graded.policy_digest) for each in graded.notebooks}
        entry = Entry(graded.fingerprint, notebooks=notes)
        with self._records.transaction() as connection:
            by_hand = withdraw_hand_mark(connection, self._assignment.name, student)
            if by_hand is not None:
                notes[graded.notebooks[0].master.name].warnings.append(
                    f"It could be graded this time, so its mark by hand, {number(by_hand)}, "
                    "no longer counts."
                )
            upsert(connection, STUDENTS, {"id": student}, {})
            key = {"assignment_id": self._assignment_id, "student_id": student}
            submission = upsert(connection, SUBMISSIONS, key, {"timestamp": graded.time})
            for notebook in graded.notebooks:
                self._save(connection, student, submission, graded, notebook)
            write_entry(connection, self._assignment.name, student, entry)
        self.entries[student] = entry

    def hold(self, student: str, reason: str) -> None:
        """An earlier mark stays. A row with nothing in it goes, or it would be read as a zero."""
        self._save_entry(student, replace(self.entries.get(student, Entry()), held=reason))
        if stored := self._records.submissions(only=student).get(student):
            has_comments = any(notebook.comments for notebook in stored.notebooks.values())
            if not (stored.has_marks or has_comments or self.entries[student].notebooks):
                self._records.gradebook.remove_submission(self._assignment.name, student)

    def _save_entry(self, student: str, entry: Entry) -> None:
        with self._records.transaction() as connection:
            write_entry(connection, self._assignment.name, student, entry)
        self.entries[student] = entry

    def _save(
        self,
        connection: Connection,
        student: str,
        submission_id: str,
        submission: GradedSubmission,
        graded: GradedNotebook,
    ) -> None:
        name = graded.master.name
        notebook_id, grade_cells, comment_cells = self._cells[name]
        key = {"assignment_id": submission_id, "notebook_id": notebook_id}
        notebook = upsert(connection, NOTEBOOKS, key, {})
        notes = self.entries.get(student, Entry()).notebooks.get(name, NotebookEntry())

        # Read again, since a marker may have been at work while it ran.
        old, new = _rows_by_cell(connection, GRADES, notebook), {}
        for question, cell in grade_cells.items():
            mark, before = graded.marks[question], None
            if row := old.get(cell):
                earlier = replace(notes.marks.get(question, Mark(None)), score=row.auto_score)
                before = Recorded(earlier, row.manual_score, row.needs_manual_grade)
                before = before if submission.is_resubmitted else before.for_the_same_work()
            new[cell] = {"auto_score": mark.score, "needs_manual_grade": needs_person(mark, before)}
        _save_rows(connection, GRADES, notebook, old, new)

        comments = {
            cell: {"auto_comment": "No response." if answer in graded.unanswered else None}
            for answer, cell in comment_cells.items()
        }
        _save_rows(
            connection, COMMENTS, notebook, _rows_by_cell(connection, COMMENTS, notebook), comments
        )

        stored = self.stored.get(student)
        if stored and name in stored.notebooks and not stored.notebooks[name].penalty_is_ours:
            has_new_marks = any(old[c].auto_score != new[c]["auto_score"] for c in old.keys() & new)
            penalty = stored.notebooks[name].penalty
            if stored.time != submission.time or (penalty and has_new_marks):
                # It was set for other work, so it is now ours to work out.
                facts = {notebook: {"written": penalty}}
                write_facts(connection, self._assignment.name, "penalty", facts)


def _entry(graded: GradedNotebook, policy_digest: str) -> NotebookEntry:
    run = graded.run
    was_hindered = run and (limits_met(run) or any(map(is_the_machines, run.failures)))
    digest = policy_digest if was_hindered else ""
    return NotebookEntry(graded.marks, graded.repairs, graded.warnings, digest)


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
    added = [{"cell_id": c, "notebook_id": notebook, **new[c]} for c in new if c not in old]
    changed = [{"row": old[cell].id, **new[cell]} for cell in new if cell in old]
    if added:
        connection.execute(table.insert(), added)
    if changed:
        connection.execute(table.update().where(table.c.id == bindparam("row")), changed)
