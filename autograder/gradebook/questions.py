"""Brings the gradebook's list of questions into line with a new build, keeping the marks.

nbgrader refuses this once work has been handed in, and commits once a cell, so this uses its
tables directly. Nothing is stored until the caller commits.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from nbgrader import api
from sqlalchemy import delete, func, insert, or_, select, update

from ..cells import Cell, Json

_MANUAL = {
    api.Grade: or_(api.Grade.manual_score.is_not(None), api.Grade.extra_credit != 0),
    api.Comment: api.Comment.manual_comment != "",
}
# The kinds of cell to which each kind of row belongs.
_OWNERS = {api.Grade: (api.GradeCell, api.TaskCell), api.Comment: (api.SolutionCell, api.TaskCell)}


@dataclass(frozen=True)
class NotebookWithTests:
    """A notebook as the gradebook records it: with hidden tests, and without solutions."""

    kernelspec: Json
    cells: list[Cell]


@dataclass
class Changes:
    """What a build does to an assignment that already has graded work. Empty otherwise."""

    added: set[str] = field(default_factory=set)
    removed: set[str] = field(default_factory=set)
    edited: set[str] = field(default_factory=set)
    reweighted: set[str] = field(default_factory=set)  # new points, over manual marks
    losses: dict[str, set[str]] = field(default_factory=dict)  # whose manual marks go, by cell

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.edited)


def register(gradebook: api.Gradebook, name: str, built: dict[str, NotebookWithTests]) -> Changes:
    session, changes = gradebook.db, Changes()
    try:
        assignment = gradebook.find_assignment(name)
    except api.MissingEntry:
        assignment = api.Assignment(name, course_id=gradebook.course_id)
        session.add(assignment)
    notebooks = {notebook.name: notebook for notebook in assignment.notebooks}
    handed_in = select(api.SubmittedAssignment.id).filter_by(assignment_id=assignment.id)
    submissions = session.scalars(handed_in).all() if assignment.id else []
    for title in sorted(notebooks.keys() | built.keys()):
        if not (notebook := notebooks.get(title)):
            session.add(
                notebook := api.Notebook(name=title, assignment=assignment, kernelspec="{}")
            )
            session.flush()
            for submission in submissions:
                session.add(
                    api.SubmittedNotebook(assignment_id=submission, notebook_id=notebook.id)
                )
        new = built.get(title, NotebookWithTests({}, []))
        notebook.kernelspec = json.dumps(new.kernelspec)
        prefix = f"{title}/" if len(notebooks.keys() | built.keys()) > 1 else ""
        _Notebook(session, notebook, changes, prefix).update(new.cells)
        if title not in built:
            session.execute(delete(api.SubmittedNotebook).filter_by(notebook_id=notebook.id))
            session.execute(delete(api.Notebook).filter_by(id=notebook.id))
    session.flush()
    return changes if submissions else Changes()


class _Notebook:
    def __init__(self, session: Any, notebook: api.Notebook, changes: Changes, prefix: str) -> None:
        self._session, self._notebook = session, notebook
        self._changes, self._prefix = changes, prefix

    def update(self, cells: list[Cell]) -> None:
        notebook, changes = self._notebook, self._changes
        rows = [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]
        old = {(type(row), row.name): row for row in (*rows, *notebook.source_cells)}
        wanted = {(kind, cell.grade_id): values for cell in cells for kind, values in _rows(cell)}
        before, after = ({self._prefix + name for _, name in keys} for keys in (old, wanted))
        changes.added |= after - before
        changes.removed |= before - after
        changes.edited |= {self._prefix + n for _, n in old.keys() ^ wanted.keys()} & before & after
        new = {}
        for (kind, name), values in wanted.items():
            if (kind, name) in old:
                self._edit(old[kind, name], values)
            else:
                new[kind, name] = kind(name=name, notebook_id=notebook.id, **values)
        self._session.add_all(new.values())
        self._session.flush()
        for (kind, name), row in old.items():
            if (kind, name) not in wanted:
                self._remove(row, new)
        for row in new.values():
            self._add_blanks(row)

    def _edit(self, row: Any, values: Json) -> None:
        changed = {key for key, value in values.items() if getattr(row, key) != value}
        if changed:
            self._changes.edited.add(self._prefix + row.name)
        if "max_score" in changed and self._marked(api.Grade, row):
            self._changes.reweighted.add(self._prefix + row.name)
            too_high = api.Grade.manual_score > values["max_score"]
            grades = update(api.Grade).filter_by(cell_id=row.id).where(too_high)
            self._session.execute(grades.values(needs_manual_grade=True))
        for key in changed:
            setattr(row, key, values[key])

    def _remove(self, row: Any, new: dict[tuple[type, str], Any]) -> None:
        """Marks and comments follow a cell that has only changed its type."""
        for model, owners in _OWNERS.items():
            if not isinstance(row, owners):
                continue
            if heir := next((new[k, row.name] for k in owners if (k, row.name) in new), None):
                moved = update(model).filter_by(cell_id=row.id).values(cell_id=heir.id)
                self._session.execute(moved)
                continue
            if students := self._marked(model, row):
                self._changes.losses.setdefault(self._prefix + row.name, set()).update(students)
            self._session.execute(delete(model).filter_by(cell_id=row.id))
        self._session.delete(row)
        self._session.flush()

    def _add_blanks(self, row: Any) -> None:
        """Until it is graded again, earlier work shows a new question as waiting for a mark."""
        submitted = select(api.SubmittedNotebook.id).filter_by(notebook_id=self._notebook.id)
        for model in (model for model, owners in _OWNERS.items() if isinstance(row, owners)):
            present = select(model.notebook_id).filter_by(cell_id=row.id)
            lacking = self._session.scalars(submitted.except_(present))
            if blanks := [{"cell_id": row.id, "notebook_id": notebook} for notebook in lacking]:
                self._session.execute(insert(model.__table__), blanks)

    def _marked(self, model: Any, row: Any) -> set[str]:
        """The students to whom a person gave a mark or a comment here."""
        notebook, submission = api.SubmittedNotebook, api.SubmittedAssignment
        query = (
            select(func.distinct(submission.student_id))
            .join(notebook, notebook.assignment_id == submission.id)
            .join(model, model.notebook_id == notebook.id)
            .where(model.cell_id == row.id, _MANUAL[model])
        )
        return set(self._session.scalars(query))


def _rows(cell: Cell) -> Iterator[tuple[Any, Json]]:
    """The rows that nbgrader's SaveCells keeps for a cell."""
    graded = {"max_score": cell.points, "cell_type": cell.kind}
    if cell.nbgrader.get("grade"):
        yield api.GradeCell, graded
    if cell.is_answer:
        yield api.SolutionCell, {}
    if cell.is_task:
        yield api.TaskCell, graded
    if cell.is_answer or cell.is_locked:
        is_locked = not cell.is_answer and any(map(cell.nbgrader.get, ("grade", "locked")))
        text = {"source": cell.source, "checksum": cell.nbgrader.get("checksum")}
        yield api.SourceCell, {"cell_type": cell.kind, "locked": is_locked, **text}
