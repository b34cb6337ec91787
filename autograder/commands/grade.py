from contextlib import ExitStack
from pathlib import Path

from ..classroom import Classroom
from ..course.folder import Course
from ..course.late_policy import lms_zone
from ..download.listing import open_download
from ..download.take_in import earlier_attempts
from ..download.worksheet import note_times, require_times
from ..errors import CannotStart
from ..execute.capacity import default_jobs
from ..execute.configure import configure_kernels
from ..execute.kernels import Kernels
from ..lms.grade_file import read_grade_file
from ..record.reading import read_results
from ..record.results import Result
from ..release.build import built_assignment
from ..words import command, count
from .common.summary import (
    export_advice,
    say_edits,
    say_holds,
    say_late,
    say_list,
    say_notes,
    say_standing,
)
from .common.terminal import progress, say
from .grade_download import refuse_own_folders, take_in


def run(
    folder: Path,
    name: str,
    kernels: Kernels,
    *,
    download: Path | None = None,
    worksheet: Path | None = None,
    overrule: bool = False,
    jobs: int | None = None,
    student: str | None = None,
    force: bool = False,
    unconfined: bool = False,
    advise: bool = True,
) -> int:
    course = Course.load(folder)
    name = course.find_assignment(name)
    zone = lms_zone(course, name)  # a fault in the late policy stops us before any work
    if sheet := worksheet and read_grade_file(worksheet):
        require_times(sheet)
    with ExitStack() as stack:
        if download:
            refuse_own_folders(course, name, download)
            files = stack.enter_context(open_download(download))
        else:
            _students(course, name, student)
        configure_kernels(kernels, course, unconfined)
        stack.enter_context(course.locked())
        assignment = built_assignment(course, name)
        kernels.warm_up(assignment.source)
        gradebook = stack.enter_context(course.gradebook())
        unplaced: dict[str, str] = {}
        if download:
            inbox = take_in(course, gradebook, assignment, download, files, overrule)
            unplaced = inbox.unplaced
            say_list("Attempts", inbox.notes)
            say_list("Could not place", unplaced.items())
        if sheet:
            times = note_times(gradebook, name, sheet, zone, trust=True)
            say_list("Times not read", times.unreadable.items())
        students = _students(course, name, student)
        classroom = Classroom(course, gradebook, assignment, kernels)
        due = [s for s in students if force or classroom.needs_grading(s)]
        graded = set(progress(classroom.grade(due, jobs or default_jobs()), len(due), "Grading"))
        shown = list(read_results(course, gradebook, assignment, verify=False, only=student))
    unchanged = f"; {len(students) - len(due)} unchanged" if len(due) < len(students) else ""
    say(f"Ran {count(len(due), 'submission')} of {name}{unchanged}.")
    say_standing(assignment, shown)
    say_notes([result for result in shown if result.student in graded])
    if not student:
        say_late(course, assignment, shown)
    say_holds(shown)
    held = [result for result in shown if result.status == "held"]
    for result in held:
        if (shelf := earlier_attempts(course, result.student, name)).exists():
            say(f"  Earlier attempts by {result.who} are in {course.show(shelf)}/.")
    say_edits(assignment)
    if advise:
        _say_next(name, shown, len(unplaced))
    return 1 if held or unplaced else 0


def _students(course: Course, name: str, student: str | None) -> list[str]:
    students = course.submitters(name)
    if student in students:
        return [student]
    if student or not students:
        place = course.show(course.submitted(student or "STUDENT", name))
        whose = f"is no submission from {student}" if student else "are no submissions"
        raise CannotStart(f"There {whose} for {name}. Put the work in {place}/ and grade again.")
    return students


def _say_next(name: str, results: list[Result], unplaced: int) -> None:
    steps = [
        f"{command('autograder report', name)}, {command('autograder feedback', name)} "
        f"and {export_advice(name, results)}"
    ]
    if any(result.status == "needs-manual" for result in results):
        steps.insert(0, "mark the written answers in JupyterLab (Nbgrader > Formgrader)")
    if any(result.status == "held" for result in results):
        steps.insert(0, "settle what is held and grade again")
    if unplaced:
        steps.insert(0, f"look at the {count(unplaced, 'file')} that could not be placed")
    say("", f"Next: {', then '.join(steps)}.")
