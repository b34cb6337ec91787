from pathlib import Path
from tempfile import TemporaryDirectory

from ..course.assignment import Assignment, NotBuilt
from ..course.folder import Course
from ..files import write_atomically
from ..gradescope.package import gradescope_zip
from ..release.build import recorded_assignment
from ..release.scratch import ScratchCourse
from ..release.shared import copy_shared_files
from .opening import open_course
from .summary import say_edits
from .terminal import say


def run(folder: Path, name: str, output: Path, memory_mb: int, minutes: int) -> int:
    course = open_course(folder)
    course.refuse_to_overwrite(output)
    assignment = _as_built(course, course.find_assignment(name))
    write_atomically(output, gradescope_zip(course, assignment, memory_mb, minutes))
    cells = [cell for master in assignment.masters for cell in master.cells if cell.points]
    say(f"Wrote {output}. It holds the solutions, so keep it private.")
    say(f"  Autograder points: {sum(cell.points for cell in cells if cell.is_test):g}")
    if manual := [f"{cell.grade_id} ({cell.points:g})" for cell in cells if not cell.is_test]:
        say(f"  To add as manually graded questions: {', '.join(manual)}")
    say_edits(assignment)
    say("Next: in a Gradescope programming assignment, upload it under Configure Autograder.")
    return 0


def _as_built(course: Course, name: str) -> Assignment:
    """One that has never been built is built aside, so that nothing is released."""
    with course.locked():
        copy_shared_files(course, name)
        try:
            return recorded_assignment(course, name)
        except NotBuilt:
            with TemporaryDirectory(prefix="autograder-") as scratch:
                return ScratchCourse(course, Path(scratch)).build(name)
