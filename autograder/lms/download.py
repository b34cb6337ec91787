"""Opens a download, recognises which system it is from, and sorts it into students' attempts."""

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
from ..limits import DOWNLOAD_FILES, DOWNLOAD_MB, MB
from .plain import PLAIN, read_plain
from .protocol import DownloadedFile
from .systems import SYSTEMS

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
    if (files := within_limits(listed, DOWNLOAD_MB * MB, DOWNLOAD_FILES)) is None:
        raise CannotStart(
            f"{path} holds over {DOWNLOAD_MB // 1000} GB or {DOWNLOAD_FILES:,} files, so nothing "
            "was taken in. Download the class in parts, and grade each."
        )
    for file in files:
        if file.points_outside or file.is_link:
            fault = "is a link, which could point anywhere"
            fault = "points outside the download" if file.points_outside else fault
            raise CannotStart(
                f"In {path}, {file.path} {fault}, so nothing was taken in. Take it out."
            )
        if file.is_locked:
            raise CannotStart(f"{path} is locked by a password. Unpack it, and name the folder.")
    return sorted(files, key=lambda file: file.parts)


def _named_as_in_a_zip(file: File) -> File:
    names = (os.fsencode(part).decode(errors="replace") for part in file.parts)
    return replace(file, parts=tuple(unicodedata.normalize("NFC", name) for name in names))


Attempt = list[DownloadedFile]


@dataclass(frozen=True)
class Download:
    system: str
    attempts: dict[str, list[Attempt]]  # by the system's id, oldest first
    unplaced: dict[str, str]  # why, by path


def sort_download(files: list[File], titles: list[str]) -> Download:
    """`titles` are the assignment's name, and then its notebooks' names."""
    readings = {name: lms.read_download(files) for name, lms in SYSTEMS.items()}
    system = max(readings, key=lambda name: len(readings[name]))
    unplaced: dict[str, str] = {}
    if found := readings[system]:
        why_not = f"Not named as {system} names a student's file."
        files = [file for file in files if not SYSTEMS[system].is_clutter(file)]
    else:
        system, why_not = PLAIN, "Not a notebook or folder named for a student."
        found, unplaced = read_plain(files, titles)

    grouped: dict[str, dict[str, Attempt]] = defaultdict(lambda: defaultdict(list))
    for each in found:
        grouped[each.lms_id][each.time].append(each)
    attempts = {}
    for lms_id, by_time in grouped.items():
        if len({each.name for each in by_time.get("", [])}) > 1:
            reason = "These have one id but different names. Take out those that do not belong."
            unplaced |= {each.file.path: reason for each in by_time[""]}
        else:
            attempts[lms_id] = [by_time[time] for time in sorted(by_time)]

    placed = {each.file for each in found}
    return Download(
        system, attempts, {f.path: why_not for f in files if f not in placed} | unplaced
    )
