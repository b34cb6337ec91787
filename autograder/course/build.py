"""source/ to release/, by nbgrader. The last good release stays until the new one is whole."""

import copy
import re
from pathlib import Path

from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from ..errors import CannotStart
from ..files import replacing_folder, write_atomically
from .assignment import ANSWERS_FILE, Assignment, NotBuilt, load_assignment, read_cells
from .folder import QUIET_LOG, Course


class _Generate(GenerateAssignment):  # type: ignore[misc]
    """nbgrader's converter, writing to a folder of our choice."""

    destination: str

    def _format_dest(self, assignment_id: str, student_id: str, escape: bool = False) -> str:
        return self.destination

    def convert_single_notebook(self, notebook_filename: str) -> None:
        try:
            super().convert_single_notebook(notebook_filename)
        except Exception as error:  # nbgrader logs the cause, and raises only "see above"
            self.cause = f"{Path(notebook_filename).name}: {error}"
            raise


def build(course: Course, name: str) -> None:
    copy_shared_files(course, name)
    config = copy.deepcopy(course.config)
    directory = CourseDirectory(config=config, log=QUIET_LOG)
    directory.root, directory.assignment_id = str(course.root), name
    directory.ignore = [*directory.ignore, ANSWERS_FILE]
    converter = _Generate(coursedir=directory, config=config, log=QUIET_LOG, force=True)
    with replacing_folder(course.release(name)) as draft:
        converter.destination = str(draft)
        try:
            converter.start()
        except Exception as error:
            cause = " ".join(getattr(converter, "cause", str(error)).split())
            raise CannotStart(f"{name} was not built. {cause}. Mend it and build again.") from error


def built_assignment(course: Course, name: str) -> Assignment:
    """The assignment, built first if need be: a fresh clone has no gradebook."""
    copy_shared_files(course, name)
    with course.gradebook() as gradebook:
        try:
            return load_assignment(course, gradebook, name)
        except NotBuilt:
            pass
    build(course, name)
    with course.gradebook() as gradebook:
        return load_assignment(course, gradebook, name)


def copy_shared_files(course: Course, name: str) -> None:
    """Give the assignment a fresh copy of each shared file that its code names or imports."""
    source = course.source(name)
    shared = [
        path for pattern in course.settings.shared_files for path in course.root.glob(pattern)
    ]
    notebooks = source.glob("*.ipynb") if shared else ()
    code = "\n".join(
        c.source for path in notebooks for c in read_cells(path)[0] if c.kind == "code"
    )
    for path in shared:
        word = path.stem if path.suffix == ".py" else path.name
        if re.search(rf"(?<![\w.-]){re.escape(word)}\b", code):
            copied, content = source / path.name, path.read_bytes()
            if not copied.exists() or copied.read_bytes() != content:
                write_atomically(copied, content)
