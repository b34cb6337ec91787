"""The course with a release folder and a gradebook of its own, to build into and leave no trace."""

from pathlib import Path

from nbgrader.api import Gradebook

from ..course.assignment import Assignment, load_assignment
from ..course.folder import Course
from ..gradebook.questions import register
from .generate import generate
from .shared import copy_shared_files


class ScratchCourse(Course):
    def __init__(self, course: Course, scratch: Path) -> None:
        super().__init__(course.config, course.directory)
        self.scratch = scratch

    def release(self, assignment: str) -> Path:
        return self.scratch / "release" / assignment

    def gradebook(self) -> Gradebook:
        return Gradebook(f"sqlite:///{self.scratch / 'gradebook.db'}")

    def build(self, name: str) -> Assignment:
        """Raises Refused where the real build would."""
        copy_shared_files(self, name)
        notebooks = generate(self, name, self.release(name))
        with self.gradebook() as gradebook:
            register(gradebook, name, notebooks)
            gradebook.db.commit()
            return load_assignment(self, gradebook, name)
