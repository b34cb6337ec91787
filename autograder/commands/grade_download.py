"""The first half of `grade ASSIGNMENT DOWNLOAD`."""

from pathlib import Path

from nbgrader.api import Gradebook

from ..archives import File
from ..course.assignment import Assignment
from ..course.folder import Course
from ..download.attempts import sort_download
from ..download.take_in import Inbox
from ..errors import CannotStart
from ..intake.mix_up import Lookalikes, refuse_other_assignment
from ..lms.systems import PLAIN
from ..words import count
from .common.terminal import progress, say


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
