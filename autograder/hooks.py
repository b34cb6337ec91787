"""Gives plain nbgrader, and the formgrader's buttons, our grading and our feedback.

A course turns these on in its nbgrader_config.py, as the least-squares course does.
"""

from contextlib import closing
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import Exporter, NotebookExporter
from nbformat import NotebookNode
from nbgrader.converters.base import NbGraderException
from nbgrader.preprocessors import NbGraderPreprocessor

from .cells import Json
from .classroom import Classroom
from .course.assignment import load_assignment
from .course.folder import Course
from .errors import CannotStart
from .kernel.configure import configure_kernels
from .kernel.kernels import Kernels
from .late import apply_late_penalties
from .publish.feedback.page import add_missing_stamps, feedback_page
from .release.build import build, built_assignment
from .release.findings import Refused
from .release.generate import Generate
from .release.proofread import proofread
from .release.shared import copy_shared_files
from .release.withhold import withheld
from .results import read_results


def _course_of(converter: Any) -> Course:
    return Course(converter.config, converter.coursedir)


class Release(NotebookExporter):
    """For GenerateAssignment.exporter_class, which nbgrader makes before it deletes anything."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)  # type: ignore[no-untyped-call]
        converter: Any = self.parent
        if isinstance(converter, Generate):  # our own build, under way
            return
        course = _course_of(converter)
        try:
            with course.locked():
                for name in course.assignments():
                    self._take_over(converter, course, name)
        except CannotStart as refusal:
            converter.log.error("%s", refusal)
            raise NbGraderException(str(refusal)) from None

    @staticmethod
    def _take_over(converter: Any, course: Course, name: str) -> None:
        """Build the assignment, if nbgrader was about to, and strike it off nbgrader's list."""
        folder = next((f for f in converter.assignments if Path(f) == course.source(name)), None)
        is_whole = converter.coursedir.notebook_id == "*"
        if not folder or (is_whole and course.release(name).exists() and not converter.force):
            return
        if is_whole and not converter.no_database:
            built = build(course, name)
            del converter.assignments[folder]
            converter.log.info("Built %s", course.release(name))
            if built.backup:
                converter.log.warning("Grade %s again. Gradebook backup: %s", name, built.backup)
        else:
            copy_shared_files(course, name)
            if findings := proofread(course, name):
                raise Refused(name, findings)


class Grade(NbGraderPreprocessor):  # type: ignore[misc]
    """The one sanitize preprocessor: it restores, runs, scores and records the submission."""

    def preprocess(self, nb: NotebookNode, resources: Json) -> tuple[NotebookNode, Json]:
        converter, ids = self.parent.parent, resources["nbgrader"]
        course, student = _course_of(converter), ids["student"]
        # The first notebook's turn grades them all.
        if Path(converter.notebooks[0]).stem == ids["notebook"]:
            with course.locked(), closing(Kernels()) as kernels:
                assignment = built_assignment(course, ids["assignment"])
                configure_kernels(kernels, course, unconfined=False)
                kernels.warm_up(assignment.source)
                with course.gradebook() as gradebook:
                    classroom = Classroom(course, gradebook, assignment, kernels)
                    list(classroom.grade([student], jobs=1))
                    apply_late_penalties(course, gradebook, assignment.name, {student})
            if reason := classroom.recorder.entries[student].held:
                raise NbGraderException(f"{student} is held, with no mark. {reason}")
        path = course.autograded(student, ids["assignment"]) / f"{ids['notebook']}.ipynb"
        return nbformat.read(path, 4), resources


class Feedback(Exporter):
    """For GenerateFeedback.exporter_class."""

    file_extension = ".html"

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **_: Any) -> Any:
        course, ids = _course_of(self.parent), resources["nbgrader"]
        with course.gradebook() as gradebook:
            assignment = load_assignment(course, gradebook, ids["assignment"])
            (result,) = read_results(course, gradebook, assignment, only=ids["student"])
        if not result.notebooks:
            raise NbGraderException(f"{result.student} has no mark. {result.reason}")
        master = next(master for master in assignment.masters if master.name == ids["notebook"])
        page = feedback_page(course, assignment, master, result)
        folder = course.feedback(result.student, assignment.name)
        add_missing_stamps(folder)
        for name in withheld(course, assignment.name):  # nbgrader copies every file that ran
            (folder / name).unlink(missing_ok=True)
        return page, resources | {"output_extension": self.file_extension}
