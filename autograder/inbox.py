"""Puts each student's latest attempt in submitted/. No file is ever overwritten or deleted."""

import itertools
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from nbgrader import api

from .archives import READ_ERRORS
from .course.assignment import Assignment, fingerprint_files
from .course.folder import MAX_SUBMISSION_BYTES, STAMP_FILES, TIMESTAMP_FILE, Course
from .files import first_unused, replacing_folder, write_files
from .gradebook.hand_ins import HandIn, read_hand_ins, write_hand_ins, write_unplaced
from .late import in_utc, lms_zone
from .lms.download import Attempt, Sorted
from .lms.plain import is_work
from .lms.systems import PLAIN


class _Unplaceable(Exception):
    pass


def earlier_attempts(course: Course, student: str, assignment: str) -> Path:
    """Its name starts with a dot, so that nbgrader does not take it for an assignment."""
    folder = course.submitted(student, assignment)
    return folder.with_name(f".{folder.name}.earlier")


class Inbox:
    """Use under `course.locked()`: `take` each student's attempts, and then `save`."""

    def __init__(
        self,
        course: Course,
        gradebook: api.Gradebook,
        assignment: Assignment,
        download: Sorted,
        overrule: bool = False,
    ) -> None:
        self._course, self._gradebook, self._assignment = course, gradebook, assignment
        self._download, self._overrule = download, overrule
        self._zone = lms_zone(course, assignment.name)
        self.unplaced = dict(download.unplaced)
        self.counts: Counter[str] = Counter()
        self.notes: list[tuple[str, str]] = []
        self._changed: dict[str, HandIn] = {}
        with gradebook.engine.begin() as connection:
            self._known = read_hand_ins(connection, assignment.name)
            roster = connection.execute(api.Student.__table__.select()).all()
        self._names = {row.id: row.first_name or row.last_name for row in roster}
        self._spellings = {s.casefold(): s for s in (*self._names, *self._known)}
        uses = Counter(row.lms_user_id for row in roster)
        self._by_lms_id = {r.lms_user_id: r.id for r in roster if uses[r.lms_user_id] == 1}
        self._by_lms_id |= {
            h.lms_id: s for s, h in self._known.items() if h.system == download.system
        }

    def student_for(self, lms_id: str) -> str:
        """The roster's student with this LMS user id, or else the id itself."""
        if lms_id in self._by_lms_id:
            return str(self._by_lms_id[lms_id])
        student = re.sub(r"^\.|[\[\]]", "_", safe_name(lms_id, 120))
        return str(self._spellings.get(student.casefold(), student))

    def take(self, lms_id: str) -> None:
        attempts = self._download.attempts[lms_id]
        try:
            self._take(self.student_for(lms_id), attempts)
        except _Unplaceable as reason:
            paths = (c.file.path for attempt in attempts for c in attempt if c.own_path)
            self.unplaced |= dict.fromkeys(paths, str(reason))

    def save(self) -> None:
        course, students = self._course, api.Student.__table__
        may_enrol = course.autograde.create_student
        with self._gradebook.engine.begin() as connection:
            write_hand_ins(connection, self._assignment.name, self._changed)
            write_unplaced(connection, self._assignment.name, self.unplaced)
            for student, hand_in in self._changed.items():  # the formgrader shows these names
                first, _, last = hand_in.name[:128].rpartition(" ")
                names = {"first_name": first or None, "last_name": last or None}
                if student not in self._names and may_enrol and not course.is_excluded(student):
                    connection.execute(students.insert(), {"id": student, **names})
                elif last and not self._names.get(student):
                    connection.execute(students.update().filter_by(id=student), names)

    def _take(self, student: str, attempts: list[Attempt]) -> None:
        system, old = self._download.system, self._known.get(student)
        if student in self._changed:
            raise _Unplaceable(f"Another student in the download also has the id {student}.")
        if old and system != old.system and PLAIN not in (system, old.system):
            raise _Unplaceable(f"The id {student} is already a student's from {old.system}.")
        with_files = [attempt for attempt in attempts if any(c.own_path for c in attempt)]
        *earlier, latest = with_files or attempts[-1:]
        hand_in, files = self._read(latest)
        if latest is not attempts[-1]:
            self.notes.append((student, "The last attempt has no file, so the one before counts."))
        for attempt in earlier:
            with suppress(_Unplaceable):
                self._shelve(student, *self._read(attempt))
        folder = self._course.submitted(student, self._assignment.name)
        if old and folder.exists() and old.digest == hand_in.digest:
            # The folder is left alone, as the instructor may have mended it.
            is_news = system != PLAIN and hand_in.serial >= old.serial
            kept = replace(hand_in, time=old.time, stamp=old.stamp, earlier=old.earlier)
            outcome, hand_in = "unchanged", kept if is_news else old
        elif old and folder.exists() and _is_older(hand_in, old) and not self._overrule:
            self._shelve(student, hand_in, files)
            note = "Kept the later attempt that was already here. To go back, add --replace."
            self.notes.append((student, note))
            outcome, hand_in = "unchanged", old
        else:
            outcome = "updated" if folder.exists() else "new"
            with replacing_folder(folder) as draft:
                write_files(draft, files)
                if folder.exists():
                    folder.rename(self._free_shelf(student, old))
            hand_in = _following(old, hand_in) if old else hand_in
        self._changed[student] = hand_in
        self.counts[outcome] += 1

    def _read(self, attempt: Attempt) -> tuple[HandIn, dict[str, bytes]]:
        claims, first = [claim for claim in attempt if claim.own_path], attempt[0]
        if sum(claim.file.size for claim in claims) > MAX_SUBMISSION_BYTES:
            raise _Unplaceable(
                f"Over {MAX_SUBMISSION_BYTES // 10**6} MB. Ask for a smaller submission."
            )
        # A timestamp.txt that came through an LMS is the student's own, and proves nothing.
        taken = {} if self._download.system == PLAIN else dict.fromkeys(STAMP_FILES, "file")
        paths = [claim.own_path for claim in claims]
        work, masters = [path for path in paths if is_work(path[-1])], self._assignment.masters
        if len(work) == len(masters) == 1 and work[0][0].endswith(".ipynb"):
            # Systems add to a name, and plain nbgrader finds a notebook by its name alone.
            paths[paths.index(work[0])] = (f"{masters[0].name}.ipynb",)
        try:
            files = {free_path(p, taken): c.file.read() for p, c in zip(paths, claims, strict=True)}
        except READ_ERRORS:
            raise _Unplaceable("Damaged in the download. Download it again.") from None
        stamp = first.time.replace("T", " ")
        digest = fingerprint_files(files | {"": stamp.encode()})
        if stamp and self._zone:
            stamp = f"{in_utc(datetime.fromisoformat(stamp).replace(tzinfo=self._zone))} UTC"
        hand_in = HandIn(
            self._download.system,
            first.lms_id,
            first.name,
            first.title,
            first.time,
            max(claim.serial for claim in attempt),
            any(claim.flagged_late for claim in attempt),
            {"/".join(claim.own_path): claim.label for claim in claims},
            digest,
            stamp=stamp,
            taken=datetime.now(UTC).isoformat(),
        )
        return hand_in, files | ({TIMESTAMP_FILE: stamp.encode()} if stamp else {})

    def _shelve(self, student: str, hand_in: HandIn, files: dict[str, bytes]) -> None:
        if not (shelf := self._shelf(student, hand_in)).exists():
            with replacing_folder(shelf) as draft:
                write_files(draft, files)

    def _shelf(self, student: str, hand_in: HandIn | None) -> Path:
        name = "by-hand"
        if hand_in:
            name = f"{hand_in.time.replace(':', '-') or 'undated'}-{hand_in.digest[:8]}"
        return earlier_attempts(self._course, student, self._assignment.name) / name

    def _free_shelf(self, student: str, hand_in: HandIn | None) -> Path:
        shelf = self._shelf(student, hand_in)
        shelf.parent.mkdir(exist_ok=True)
        return first_unused(lambda number: shelf.with_name(shelf.name + number))


def _is_older(new: HandIn, old: HandIn) -> bool:
    if new.stamp and old.stamp:
        return new.time < old.time
    if new.serial and old.serial and new.serial != old.serial:
        return new.serial < old.serial
    return new.digest in old.earlier


def _following(old: HandIn, new: HandIn) -> HandIn:
    earlier = [digest for digest in (*old.earlier, old.digest) if digest != new.digest]
    if new.system == PLAIN != old.system:  # sent by email, say: the LMS still knows them as before
        return replace(old, digest=new.digest, earlier=earlier, time="", stamp="", taken=new.taken)
    return replace(new, earlier=earlier)


_UNSAFE = re.compile(r'[\x00-\x1f\\/:*?"<>|]|[. ]$')


def safe_name(name: str, most_bytes: int = 200) -> str:
    """A name that every file system takes. A long one keeps its end, which gives its type."""
    return _UNSAFE.sub("_", name).encode()[-most_bytes:].decode(errors="ignore")


def free_path(parts: tuple[str, ...], taken: dict[str, str]) -> str:
    """A path that clashes with none in `taken`, even where letter case does not count."""
    path = PurePosixPath()
    for depth, part in enumerate(map(safe_name, parts), 1):
        kind, wanted = "file" if depth == len(parts) else "folder", path / part
        numbered = (wanted.with_stem(f"{wanted.stem} ({n})") for n in itertools.count(2))
        for path in itertools.chain([wanted], numbered):
            holder = taken.get(str(path).casefold())
            if not holder or holder == kind == "folder":
                break
        taken[str(path).casefold()] = kind
    return str(path)
