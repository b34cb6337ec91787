"""Opens a download, and refuses it whole if it is too large or could reach outside itself."""

import os
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..archives import CLUTTER, File, files_in_folder, files_in_zip, within_limits
from ..errors import CannotStart
from .names import READERS, Claim
from .plain import is_work, read_plain
from .systems import BRIGHTSPACE, CANVAS, PLAIN

MAX_BYTES = 10_000_000_000
MAX_FILES = 100_000
_NOISE = (*CLUTTER, "~$*", ".~lock.*", "*:Zone.Identifier")


@contextmanager
def open_download(path: Path) -> Iterator[list[File]]:
    if path.is_dir():
        yield _accepted(path, map(_named_as_in_a_zip, files_in_folder(path, _NOISE)))
        return
    if not path.exists():
        raise CannotStart(f"There is no {path}. Name the zip from your LMS, or its folder.")
    if path.suffix.lower() == ".ipynb":
        raise CannotStart(f"{path} is one notebook. Put it in a folder of its own, and name that.")
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise CannotStart(
            f"{path} is not a zip, or is cut short. Download it again, or name a folder."
        ) from None
    with archive:
        yield _accepted(path, files_in_zip(archive, _NOISE))


def _accepted(path: Path, listed: Iterable[File]) -> list[File]:
    if (files := within_limits(listed, MAX_BYTES, MAX_FILES)) is None:
        raise CannotStart(
            f"{path} holds over {MAX_BYTES // 10**9} GB or {MAX_FILES:,} files, so nothing "
            "was taken in. Download the class in parts, and grade each."
        )
    for file in files:
        if file.points_outside or file.is_link:
            fault = "is a link, which could point anywhere"
            fault = "points outside the download" if file.points_outside else fault
            raise CannotStart(
                f"In {path}, {file.path} {fault}, so nothing was taken in. Remove it."
            )
        if file.is_locked:
            raise CannotStart(f"{path} is locked by a password. Unpack it, and name the folder.")
    return sorted(files, key=lambda file: file.parts)


def _named_as_in_a_zip(file: File) -> File:
    names = (os.fsencode(part).decode(errors="replace") for part in file.parts)
    return replace(file, parts=tuple(unicodedata.normalize("NFC", name) for name in names))


Attempt = list[Claim]


@dataclass(frozen=True)
class Sorted:
    system: str
    attempts: dict[str, list[Attempt]]  # by the system's id, oldest first
    unplaced: dict[str, str]  # why, by path


def sort_download(files: list[File], titles: list[str]) -> Sorted:
    """`titles` are the assignment's name, and then its notebooks' names."""
    system, claims = max(
        ((system, read(files)) for system, read in READERS.items()), key=lambda pair: len(pair[1])
    )
    unplaced: dict[str, str] = {}
    # A student's own name for a file can look like Canvas's by chance, but not like the others'.
    least = sum(is_work(file.parts[-1]) for file in files) / 3 if system == CANVAS else 0
    if len(claims) <= least:
        system, (claims, unplaced) = PLAIN, read_plain(files, titles)
    grouped: dict[str, dict[str, Attempt]] = defaultdict(lambda: defaultdict(list))
    for claim in claims:
        grouped[claim.lms_id][claim.time].append(claim)
    attempts = {}
    for lms_id, by_time in grouped.items():
        in_order = [by_time[time] for time in sorted(by_time)]
        if system == CANVAS and len({claim.name for claim in in_order[0]}) > 1:
            reason = "These have one id but different names. Remove those that do not belong."
            unplaced |= {claim.file.path: reason for claim in in_order[0]}
        else:
            attempts[lms_id] = in_order
    placed = {claim.file for claim in claims}
    reason = f"Not named as {system} names a student's file."
    if system == PLAIN:
        reason = "Not a notebook or folder named for a student."
    for file in files:
        if file not in placed and not (system == BRIGHTSPACE and file.parts[-1] == "index.html"):
            unplaced.setdefault(file.path, reason)
    return Sorted(system, attempts, unplaced)
