"""The zip of feedback that Canvas, Moodle and Brightspace take back."""

import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from ...archives import zipped
from ...course.assignment import Assignment
from ...course.folder import Course
from ...errors import CannotStart
from ...files import replacing_file
from ...gradebook.hand_ins import HandIn
from ...lms.systems import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE
from ...results import Result
from .notebook import feedback_notebook

UPLOAD_WITH = {
    CANVAS: "Re-upload Submissions",
    MOODLE: "Upload multiple feedback files in a zip",
    BRIGHTSPACE: "Add Feedback Files",
}


def receiving_system(results: list[Result]) -> str:
    systems = [result.hand_in.system for result in results if result.hand_in]
    if takers := [system for system in systems if system in UPLOAD_WITH]:
        return max(set(takers), key=takers.count)
    cause = "This work did not come from an LMS that takes feedback as a zip"
    if BLACKBOARD in systems:
        cause = "Blackboard takes no feedback as a zip"
    raise CannotStart(f"{cause}. Leave out --zip, and send each student their page.")


def refuse_to_replace_download(path: Path, course: Course, assignment: Assignment) -> None:
    """Canvas's two zips have the same names in them, so this goes by the contents."""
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
    path: Path, system: str, course: Course, assignment: Assignment, results: Iterable[Result]
) -> list[Result]:
    """Zips the pages in feedback/. Returns the students whom the LMS would not give theirs."""
    left_out = []
    with (
        replacing_file(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for result in results:
            entries = _entries(system, course, assignment, result)
            left_out += [] if entries else [result]
            for name, content in entries.items():
                archive.writestr(name, content)
    return left_out


def _entries(
    system: str, course: Course, assignment: Assignment, result: Result
) -> dict[str, bytes]:
    hand_in = result.hand_in
    if not (hand_in and hand_in.system == system and hand_in.labels):
        return {}
    folder, label = course.feedback(result.student, assignment.name), min(hand_in.labels.values())
    pages = {
        f"{master.name}-feedback.html": (folder / f"{master.name}.html").read_bytes()
        for master in assignment.masters
    }
    if system == MOODLE:  # with no folder, since versions disagree on a folder's name
        return {f"{label}assignsubmission_file_{name}": page for name, page in pages.items()}
    if system == BRIGHTSPACE:
        return {f"{label}/{name}": page for name, page in pages.items()}
    # Canvas gives it back under the name of the file it answers, so it must be of that type.
    for ending in (".ipynb", ".zip", ".json", ".txt", ""):
        for name in hand_in.labels:
            if name.lower().endswith(ending) and (ending or "." not in name):
                is_zip = ending == ".zip"
                content = zipped(pages) if is_zip else feedback_notebook(course, assignment, result)
                return {_canvas_name(hand_in, name, ending): content}
    return {}


def _canvas_name(hand_in: HandIn, name: str, ending: str) -> str:
    """Canvas skips a name that ends in _link..., and takes the first two numbers for the ids."""
    label = hand_in.labels[name]
    label = f"group{label}" if label.partition("_")[0].isdecimal() else label
    return label + (f"feedback{ending}" if name.rpartition("_")[2].startswith("link") else name)
