"""Whether a recorded mark is still the mark for what is in submitted/."""

from ..course.assignment import Assignment, fingerprint_files
from ..course.folder import TIMESTAMP_FILE, Course
from ..errors import Held
from ..intake.folder import Submission, read_submission
from .ledger import Entry


def fingerprint(assignment: Assignment, submission: Submission) -> str:
    return f"{assignment.fingerprint}:{fingerprint_files(submission.files)}"


def is_same_submission(fingerprint: str, other: str) -> bool:
    return fingerprint.partition(":")[2] == other.partition(":")[2]


def is_current(course: Course, assignment: Assignment, student: str, entry: Entry | None) -> bool:
    if not entry:  # graded by plain nbgrader, which goes by the time alone
        folders = (
            where(student, assignment.name) for where in (course.submitted, course.autograded)
        )
        stamps = (folder / TIMESTAMP_FILE for folder in folders)
        return len({stamp.read_bytes().strip() for stamp in stamps if stamp.is_file()}) < 2
    try:
        folder = course.submitted(student, assignment.name)
        submission = read_submission(folder, course.directory.ignore)
    except Held:
        return False
    return entry.fingerprint == fingerprint(assignment, submission)
