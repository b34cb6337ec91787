"""The zip of feedback that an LMS takes back."""

import zipfile
import zlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ...course.assignment import Assignment
from ...course.folder import Course
from ...errors import CannotStart
from ...files import replacing_file
from ...lms.protocol import Feedback, Lms
from ...lms.systems import SYSTEMS
from ...results import Result
from .notebook import feedback_notebook


def receiving_system(results: list[Result]) -> Lms:
    names = [result.hand_in.system for result in results if result.hand_in]
    systems = [SYSTEMS[name] for name in names if name in SYSTEMS]
    if takers := [lms for lms in systems if lms.feedback_menu]:
        return max(set(takers), key=takers.count)
    cause = "This work did not come from an LMS that takes feedback as a zip"
    cause = f"{systems[0].name} takes no feedback as a zip" if systems else cause
    raise CannotStart(f"{cause}. Leave out --zip, and send each student their page.")


def refuse_to_replace_download(path: Path, course: Course, assignment: Assignment) -> None:
    """The two zips can have the same names in them, so this goes by the contents."""
    if not zipfile.is_zipfile(path):
        return
    students = course.submitters(assignment.name)[:20]
    notebooks = (p for s in students for p in course.submitted(s, assignment.name).glob("*.ipynb"))
    handed_in = {
        zlib.crc32(p.read_bytes()) for p in notebooks if p.is_file() and not p.is_symlink()
    }
    with zipfile.ZipFile(path) as archive:
        if any(entry.file_size and entry.CRC in handed_in for entry in archive.filelist):
            raise CannotStart(f"{path} holds the students' own work. Name another to write.")


def write_feedback_zip(
    path: Path, lms: Lms, course: Course, assignment: Assignment, results: Iterable[Result]
) -> list[Result]:
    """Zips the pages in feedback/. Returns the students whom the LMS would not give theirs."""
    left_out = []
    with (
        replacing_file(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for result in results:
            entries = _entries(lms, course, assignment, result)
            left_out += [] if entries else [result]
            for name, content in entries.items():
                archive.writestr(name, content)
    return left_out


def _entries(lms: Lms, course: Course, assignment: Assignment, result: Result) -> dict[str, bytes]:
    hand_in = result.hand_in
    if not (hand_in and hand_in.system == lms.name and hand_in.labels):
        return {}
    folder = course.feedback(result.student, assignment.name)
    pages = {
        f"{master.name}-feedback.html": (folder / f"{master.name}.html").read_bytes()
        for master in assignment.masters
    }
    as_notebook = partial(feedback_notebook, course, assignment, result)
    return lms.feedback_files(hand_in, Feedback(pages, as_notebook))
