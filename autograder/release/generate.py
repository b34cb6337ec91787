"""Runs nbgrader's release step into a folder of our choice, and leaves the gradebook alone."""

import copy
import hashlib
import os
import shutil
import tempfile
import warnings
from pathlib import Path
from typing import Any
from unittest import mock
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import CheckCellMetadata, ClearHiddenTests, ClearMarkScheme, SaveCells
from traitlets import import_item

from ..cells import Cell, Json
from ..course.assignment import read_cells
from ..course.folder import QUIET_LOG, Course
from ..gradebook.questions import NotebookWithTests
from .examples import record_examples
from .findings import Finding, Refused
from .proofread import header_and_footer, proofread
from .withhold import withhold


class Generate(GenerateAssignment):  # type: ignore[misc]
    def __init__(self, course: Course, name: str, destination: Path) -> None:
        config = copy.deepcopy(course.config)
        config.Exporter.optimistic_validation = True  # once a notebook, not once a step
        directory = CourseDirectory(config=config, log=QUIET_LOG)
        directory.root, directory.assignment_id = str(course.root), name
        directory.notebook_id = "*"
        super().__init__(coursedir=directory, config=config, log=QUIET_LOG)
        self.force = self.no_database = True
        self.pre_convert_hook = self.post_convert_hook = None  # `build` calls these itself
        self.notebooks_with_tests: dict[str, NotebookWithTests] = {}
        self.failure: Finding | None = None
        self._course, self._destination = course, destination
        self._own_ids: set[str] = set()
        self.preprocessors: list[Any] = self._steps()

    def _steps(self) -> list[Any]:
        """The course's preprocessors, with a note taken where nbgrader would save."""
        steps = [import_item(s) if isinstance(s, str) else s for s in self.preprocessors]
        late = (SaveCells, ClearHiddenTests, ClearMarkScheme)
        at = next((i for i, step in enumerate(steps) if _is_a(step, late)), len(steps))
        rest = [step for step in steps[at:] if not _is_a(step, SaveCells)]
        first = [
            step for step in steps[:at] if not _is_a(step, CheckCellMetadata)
        ]  # as proofread did
        return [*first, self._take_note, *rest, self._tidy]

    def _format_dest(self, assignment_id: str, student_id: str, escape: bool = False) -> str:
        return str(self._destination)

    def init_notebooks(self) -> None:
        """nbgrader finds them by a pattern, in which square brackets would mean something."""
        name = self.coursedir.assignment_id
        folder = self._format_source(name, ".")  # as it spells the path, which it parses later
        notebooks = self._course.notebooks(name)
        self.assignments = {folder: [os.path.join(folder, path.name) for path in notebooks]}

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        for path in self._course.support_files(assignment_id):
            copied = self._destination / path.relative_to(self._course.source(assignment_id))
            copied.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copied)

    def set_permissions(self, assignment_id: str, student_id: str) -> None:
        """`build` does this once the release is in place."""

    def convert_single_notebook(self, notebook_filename: str) -> None:
        path = Path(notebook_filename)
        parts = (path, *header_and_footer(self._course))
        self._own_ids = {cell.id for part in parts for cell in read_cells(part)[0]}
        try:
            super().convert_single_notebook(notebook_filename)
        except Exception as error:  # nbgrader logs the cause, and raises only "see above"
            cause = " ".join(str(error).split())[:300] or "an AUTOTEST line is outside a test cell"
            problem = f"nbgrader cannot release it ({cause})."
            self.failure = Finding(self._course.show(path), "", problem, "Mend that.")
            raise

    def _take_note(self, nb: NotebookNode, resources: Json) -> tuple[NotebookNode, Json]:
        cells = [Cell.from_json(cell) for cell in nb.cells]
        name = resources["nbgrader"]["notebook"]
        self.notebooks_with_tests[name] = NotebookWithTests(
            dict(nb.metadata.get("kernelspec", {})), cells
        )
        return nb, resources

    def _tidy(self, nb: NotebookNode, resources: Json) -> tuple[NotebookNode, Json]:
        """Drop what only the solution used, and replace the ids that nbformat drew at random."""
        nb.metadata.pop("widgets", None)  # the state that the solution's run left
        taken = set(self._own_ids)
        for cell in nb.cells:
            for name in list(cell.get("attachments", ())):
                if f"attachment:{name}" not in cell.source + unquote(cell.source):
                    del cell.attachments[name]
            if self._course.settings.fold_tests and Cell.from_json(cell).is_test:
                cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
            if nb.nbformat_minor < 5:
                cell.pop("id", None)
            elif cell.get("id") in self._own_ids:
                self._own_ids.remove(cell.id)
            else:
                seed = Cell.from_json(cell).grade_id or cell.source
                while (seed := hashlib.sha256(ascii(seed).encode()).hexdigest()[:8]) in taken:
                    pass
                cell.id = seed
                taken.add(seed)
        return nb, resources


def generate(course: Course, name: str, destination: Path) -> dict[str, NotebookWithTests]:
    """Raises Refused if the release would leak, or cannot be made."""
    if findings := proofread(course, name):
        raise Refused(name, findings)
    record_examples(course, name)
    converter = Generate(course, name, destination)
    try:
        # AUTOTEST records what a kernel prints. Grading kernels order their sets by this seed.
        with mock.patch.dict(os.environ, PYTHONHASHSEED="0"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            converter.start()
    except Exception as error:
        folder, scratch = course.show(course.source(name)), tempfile.gettempdir()
        cure = f"See that they can be read, and that {scratch} has room."
        other = Finding(folder, "", "Its files could not be copied.", cure)
        raise Refused(name, [converter.failure or other]) from error
    withhold(course, name, destination)
    return converter.notebooks_with_tests


def _is_a(step: Any, kinds: Any) -> bool:
    return issubclass(step if isinstance(step, type) else type(step), kinds)
