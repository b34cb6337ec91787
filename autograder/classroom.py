"""Grades many submissions at once. Workers run kernels; only the calling thread records."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import datetime
from itertools import islice
from typing import TypeVar

from nbgrader.api import Gradebook
from nbgrader.utils import parse_utc

from .course.assignment import Assignment
from .course.folder import STAMP_FILES, TIMESTAMP_FILE, Course
from .errors import CannotStart, Held
from .grade.grader import GradedNotebook, Grader
from .grade.recognise import Lookalikes
from .grade.review import doubt_odd_tests, doubt_partial_upload
from .grade.submission import read_submission
from .gradebook.ledger import can_record, fingerprint, is_current
from .gradebook.recorder import Recorder
from .inbox import earlier_attempts
from .kernel.kernels import Kernels
from .words import command

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
_Graded = tuple[list[GradedNotebook], dict[str, bytes], datetime | None, str]


def _in_parallel(
    work: Callable[[Item], Outcome], items: Iterable[Item], jobs: int
) -> Iterator[tuple[Item, "Future[Outcome]"]]:
    """Yield each item as it finishes. Few are in hand at once, so memory stays flat."""
    waiting = iter(items)
    pool = ThreadPoolExecutor(jobs)
    running: dict[Future[Outcome], Item] = {}
    try:
        while True:
            running |= {pool.submit(work, i): i for i in islice(waiting, 2 * jobs - len(running))}
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class Classroom:
    def __init__(
        self, course: Course, gradebook: Gradebook, assignment: Assignment, kernels: Kernels
    ) -> None:
        self._course, self._assignment = course, assignment
        self._grader = Grader(assignment, kernels, Lookalikes(course, assignment))
        self.recorder = Recorder(course, gradebook, assignment)
        self._may_enrol = course.autograde.create_student

    def needs_grading(self, student: str) -> bool:
        entry = self.recorder.entries.get(student)
        return not (
            entry
            and not entry.held  # the cause may have been mended since
            and student in self.recorder.submitted
            and self._course.autograded(student, self._assignment.name).exists()
            and is_current(self._course, self._assignment, student, entry)
        )

    def grade(self, students: list[str], jobs: int) -> Iterator[str]:
        """Yield each student once their marks, or their hold, are stored."""
        for student, outcome in _in_parallel(self._grade_one, filter(can_record, students), jobs):
            try:
                self.recorder.record(student, *outcome.result())
            except (Held, CannotStart) as reason:
                self.recorder.hold(student, str(reason))
            except OSError as error:
                self.recorder.hold(
                    student, f"This machine failed ({error}). Mend it and grade again."
                )
            except Exception as error:  # our own bug must not stop the class or cost a mark
                self.recorder.hold(student, f"The grader failed ({error!r}). Please report this.")
            yield student

    def _grade_one(self, student: str) -> _Graded:
        if not (self._may_enrol or student in self.recorder.enrolled):
            raise Held(
                f"The student is not enrolled. Run {command('nbgrader db student add', student)}."
            )
        folder = self._course.submitted(student, self._assignment.name)
        submission = read_submission(folder, self._course.directory.ignore)
        stamps = {name: submission.files[name] for name in STAMP_FILES if name in submission.files}
        timestamp = self._timestamp(stamps.get(TIMESTAMP_FILE, b""))
        graded = self._grader.grade(submission)
        shelf = earlier_attempts(self._course, student, self._assignment.name)
        for each in graded:
            if each.turn:
                doubt_odd_tests(each.master, each.turn, each.marks, self._grader.reference)
            if shelf.exists():
                doubt_partial_upload(each.master, each.turn, each.marks, self._course.show(shelf))
        return graded, stamps, timestamp, fingerprint(self._assignment, submission)

    def _timestamp(self, content: bytes) -> datetime | None:
        text = content.decode("utf-8-sig", "replace").strip()
        try:
            timestamp: datetime | None = parse_utc(text or None)
        except (ValueError, OverflowError):
            if not self.recorder.has_due_date:
                return None
            raise Held(
                f"Its timestamp.txt says {text[:40]!r}, so it may or may not be late. "
                "Write the time as 2027-01-31 17:00:00 UTC, and grade again."
            ) from None
        return timestamp
