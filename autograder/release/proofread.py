"""Reads an assignment's source for the slips that would spoil its release."""

from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbgrader.nbgraderformat import MetadataValidator, SchemaTooNewError, SchemaTooOldError
from nbgrader.preprocessors import IncludeHeaderFooter

from ..cells import Cell
from ..course.assignment import read_cells
from ..course.folder import Course
from ..errors import CannotStart
from .findings import Finding, cell_place
from .markers import Fault, course_markers, marker_faults
from .strays import stray_copies


def header_and_footer(course: Course) -> list[Path]:
    include = IncludeHeaderFooter(config=course.config)
    return [course.root / path for path in (include.header, include.footer) if path]


def proofread(course: Course, name: str) -> list[Finding]:
    own, shared = course.notebooks(name), header_and_footer(course)
    notebooks, findings = {}, []
    for path in (*shared, *own):
        try:
            notebooks[path] = read_cells(path)[0]
        except CannotStart:
            problem = "It cannot be read as a notebook." if path.exists() else "It is missing."
            findings.append(Finding(course.show(path), "", problem, "Put back a good copy."))
    if findings:
        return findings
    markers, validator = course_markers(course.config), MetadataValidator()
    for path, cells in notebooks.items():
        for index, cell in enumerate(cells):
            faults = [*marker_faults(cell, markers), *_metadata_faults(cell, validator)]
            findings += [Finding(course.show(path), cell_place(index, cell), *f) for f in faults]
    for path in own:
        findings += _duplicate_ids(course, {part: notebooks[part] for part in (*shared, path)})
    return [*dict.fromkeys(findings), *stray_copies(course, name, {p: notebooks[p] for p in own})]


def _metadata_faults(cell: Cell, validator: MetadataValidator) -> Iterator[Fault]:
    if not cell.nbgrader:
        return
    node = {"cell_type": cell.kind, "source": "", "metadata": {"nbgrader": cell.nbgrader}}
    try:
        validator.validate_cell(nbformat.from_dict(node))
    except SchemaTooOldError:
        yield "An older nbgrader wrote it.", "Back the course up and run `nbgrader update .`."
    except SchemaTooNewError:
        yield "A newer nbgrader wrote it.", "Upgrade nbgrader."
    except nbformat.ValidationError as error:
        yield (
            f"Its nbgrader settings are not valid ({error.message.rstrip(': ')}).",
            "Set its type, id and points again in Jupyter's Create Assignment panel.",
        )


def _duplicate_ids(course: Course, parts: dict[Path, list[Cell]]) -> Iterator[Finding]:
    first: dict[str, tuple[Path, int]] = {}
    for path, cells in parts.items():
        for index, cell in enumerate(cells):
            if not (cell.grade_id and (cell.is_answer or cell.is_locked)):
                continue
            other, number = first.setdefault(cell.grade_id, (path, index))
            if (other, number) != (path, index):
                elsewhere = f" of {course.show(other)}" if other != path else ""
                yield Finding(
                    course.show(path),
                    cell_place(index, cell),
                    f"Its id is a duplicate: cell {number + 1}{elsewhere} is also {cell.grade_id}.",
                    "Give it an id of its own in Jupyter's Create Assignment panel.",
                )
