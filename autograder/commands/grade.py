from pathlib import Path

from ..classroom import Classroom
from ..course.build import built_assignment
from ..course.confinement import configure_kernels
from ..course.folder import Course
from ..errors import CannotStart
from ..execute.capacity import default_jobs
from ..execute.kernels import Kernels
from ..record.results import Result, read_results
from .summary import say_holds, say_notes, say_standing
from .terminal import count, progress, say


def run(
    folder: Path,
    name: str,
    kernels: Kernels,
    *,
    jobs: int | None = None,
    student: str | None = None,
    force: bool = False,
    unconfined: bool = False,
    advise: bool = True,
) -> int:
    course = Course.load(folder)
    name = course.find_assignment(name)
    students = _students(course, name, student)
    configure_kernels(kernels, course, unconfined)
    with course.locked():
        assignment = built_assignment(course, name)
        kernels.warm_up(assignment.source)
        with course.gradebook() as gradebook:
            classroom = Classroom(course, gradebook, assignment, kernels)
            due = [s for s in students if force or classroom.needs_grading(s)]
            graded = set(
                progress(classroom.grade(due, jobs or default_jobs()), len(due), "Grading")
            )
            shown = list(read_results(course, gradebook, assignment, verify=False, only=student))
    unchanged = f"; {len(students) - len(due)} unchanged" if len(due) < len(students) else ""
    say(f"Ran {count(len(due), 'submission')} of {name}{unchanged}.")
    say_standing(assignment, shown)
    say_notes([result for result in shown if result.student in graded])
    say_holds(shown)
    if edited := assignment.edited_since_build():
        say("", f"{', '.join(edited)} changed in source after the last build, and the old version")
        say(f"was used. To grade with the new, run `autograder build {name}` and grade again.")
    if advise:
        _say_next(name, shown)
    return 1 if any(result.status == "held" for result in shown) else 0


def _students(course: Course, name: str, student: str | None) -> list[str]:
    students = course.submitters(name)
    if student in students:
        return [student]
    if student or not students:
        place = course.show(course.submitted(student or "STUDENT", name))
        whose = f"is no submission from {student}" if student else "are no submissions"
        raise CannotStart(f"There {whose} for {name}. Put the work in {place}/ and grade again.")
    return students


def _say_next(name: str, results: list[Result]) -> None:
    steps = [f"`autograder feedback {name}` and `autograder export {name} -o grades.csv`"]
    if any(result.status == "needs-manual" for result in results):
        steps.insert(0, "mark the written answers in JupyterLab (Nbgrader > Formgrader)")
    if any(result.status == "held" for result in results):
        steps.insert(0, "settle what is held and grade again")
    say("", f"Next: {', then '.join(steps)}.")
