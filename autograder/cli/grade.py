from contextlib import ExitStack
from pathlib import Path

from nbgrader.api import Gradebook

from ..archives import File
from ..classroom import Classroom
from ..course.assignment import Assignment
from ..course.folder import Course
from ..errors import CannotStart
from ..grade.recognise import Lookalikes, refuse_other_assignment
from ..inbox import Inbox, earlier_attempts
from ..kernel.capacity import default_jobs
from ..kernel.configure import configure_kernels
from ..kernel.kernels import Kernels
from ..late import lms_zone
from ..lms.download import open_download, sort_download
from ..lms.grade_file import read_grade_file
from ..lms.systems import PLAIN
from ..release.build import built_assignment
from ..results import Result, read_results
from ..words import command, count
from ..worksheet import note_times, require_times
from .summary import (
    export_advice,
    say_edits,
    say_holds,
    say_late,
    say_list,
    say_notes,
    say_standing,
)
from .terminal import progress, say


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


def refuse_own_folders(course: Course, name: str, download: Path) -> None:
    folder = download.resolve()
    own = (course.submitted("STUDENT", name), course.source(name), course.release(name))
    if any(path.resolve().is_relative_to(folder) for path in own):
        raise CannotStart(
            f"{download} holds the course's own files. Put the download in a folder of its own, "
            "or name none to grade what is already in submitted/."
        )


def take_in(
    course: Course,
    gradebook: Gradebook,
    assignment: Assignment,
    download: Path,
    files: list[File],
    overrule: bool,
) -> Inbox:
    found = sort_download(files, [assignment.name, *(m.name for m in assignment.masters)])
    if not found.attempts:
        example = next((f"{path}: {why}" for path, why in found.unplaced.items()), "It is empty.")
        raise CannotStart(
            f"No student's work was found in {download}. {example} "
            "Give the LMS's download unchanged, or a folder of STUDENT.ipynb files."
        )
    if not overrule:
        refuse_other_assignment(Lookalikes(course, assignment), files)
    inbox = Inbox(course, gradebook, assignment, found, overrule)
    try:
        for lms_id in progress(found.attempts, len(found.attempts), "Taking in"):
            inbox.take(lms_id)
    finally:
        inbox.save()
    kind = "a plain folder" if found.system == PLAIN else f"a {found.system} download"
    outcomes = "".join(f", {number} {outcome}" for outcome, number in sorted(inbox.counts.items()))
    say(f"Read {download} as {kind}: {count(inbox.counts.total(), 'student')}{outcomes}.")
    return inbox
