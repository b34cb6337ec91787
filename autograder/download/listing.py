"""Opens a download, and refuses it whole if it is too large or could reach outside itself."""

import os
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..archives import CLUTTER, File, files_in_folder, files_in_zip, within_limits
from ..errors import CannotStart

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
