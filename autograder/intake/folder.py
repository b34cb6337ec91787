"""Reads a submission's folder into memory, within limits and without following links."""

import io
import os
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..archives import (
    CLUTTER,
    READ_ERRORS,
    ZIP_START,
    File,
    files_in_folder,
    files_in_zip,
    within_limits,
)
from ..course.folder import MAX_SUBMISSION_BYTES
from ..errors import Held

MAX_FILES = 10_000


@dataclass(frozen=True)
class Submission:
    files: dict[str, bytes]
    links: tuple[str, ...] = ()


def read_submission(folder: Path, ignore: list[str]) -> Submission:
    if folder.is_symlink() or folder.parent.is_symlink():
        raise Held("Its folder is a link, and links are not followed. Copy the files in.")
    try:
        listed = _limited(files_in_folder(folder, (*CLUTTER, *ignore)), MAX_SUBMISSION_BYTES)
        files = {file.path: file.read() for file in listed if not file.is_link}
    except OSError as error:
        name = os.path.basename(error.filename or "")
        raise Held(
            f"{name} cannot be read ({error.strerror}). Mend that and grade again."
        ) from None
    return Submission(files, tuple(file.path for file in listed if file.is_link))


def unzipped(files: dict[str, bytes], depth: int = 2) -> tuple[dict[str, bytes], list[str]]:
    """The files, plus what is in their zips as `ZIP/NAME`; and the zips that would not open."""
    found: dict[str, bytes] = {}
    broken = []
    for name, content in files.items():
        if depth and content.startswith(ZIP_START):
            room = MAX_SUBMISSION_BYTES - sum(map(len, found.values()))
            try:
                found |= {f"{name}/{inner}": data for inner, data in _unzip(content, room).items()}
            except READ_ERRORS:
                broken.append(name)
    if not found:
        return files, broken
    deeper, also_broken = unzipped(found, depth - 1)
    return files | deeper, broken + also_broken


def _unzip(content: bytes, room: int) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = [
            file
            for file in files_in_zip(archive, CLUTTER)
            # On Windows a colon anywhere can name another drive.
            if not (file.is_link or file.points_outside or ":" in file.path)
        ]
        names = (file.parts[-1].lower() for file in files)
        if not any(".ipynb" in name or name.endswith(".zip") for name in names):
            return {}  # data, such as an .xlsx or .npz file
        return {file.path: file.read() for file in _limited(files, room)}


def _limited(files: Iterable[File], room: int) -> list[File]:
    if (kept := within_limits(files, room, MAX_FILES)) is None:
        raise Held(
            f"It holds over {MAX_SUBMISSION_BYTES // 10**6} MB or {MAX_FILES:,} files. "
            "Remove what the assignment does not need, and grade again."
        )
    return kept
