"""Reads a submission into memory, following no link, and finds the notebooks in it."""

import io
import os
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..archives import (
    CLUTTER,
    READ_ERRORS,
    ZIP_START,
    File,
    files_in_folder,
    files_in_zip,
    within_limits,
)
from ..cells import Cell
from ..course.folder import STAMP_FILES
from ..errors import Held
from ..limits import MB, SUBMISSION_FILES, SUBMISSION_MB
from .notebook import Unreadable, read_notebook, without_feedback


@dataclass(frozen=True)
class Submission:
    files: dict[str, bytes]
    links: tuple[str, ...] = ()


def read_submission(folder: Path, ignore: list[str]) -> Submission:
    if folder.is_symlink() or folder.parent.is_symlink():
        raise Held("Its folder is a link, and links are not followed.", "Copy the files in.")
    try:
        listed = _limited(files_in_folder(folder, (*CLUTTER, *ignore)), SUBMISSION_MB * MB)
        files = {file.path: file.read() for file in listed if not file.is_link}
    except OSError as error:
        name = os.path.basename(error.filename or "")
        raise Held(
            f"{name} cannot be read ({error.strerror}).", "Mend that and grade again."
        ) from None
    return Submission(files, tuple(file.path for file in listed if file.is_link))


def unzipped(files: dict[str, bytes], depth: int = 2) -> tuple[dict[str, bytes], list[str]]:
    """The files, plus what is in their zips as `ZIP/NAME`; and the zips that would not open."""
    found: dict[str, bytes] = {}
    broken = []
    for name, content in files.items():
        if depth and content.startswith(ZIP_START):
            room = SUBMISSION_MB * MB - sum(map(len, found.values()))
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
    if (kept := within_limits(files, room, SUBMISSION_FILES)) is None:
        raise Held(
            f"It holds over {SUBMISSION_MB} MB or {SUBMISSION_FILES:,} files.",
            "Remove what the assignment does not need, and grade again.",
        )
    return kept


@dataclass(frozen=True)
class SubmittedNotebook:
    path: str
    cells: list[Cell]
    neighbours: dict[str, bytes]  # the student's other files, relative to the notebook


def find_notebooks(submission: Submission) -> tuple[list[SubmittedNotebook], dict[str, str]]:
    """The readable notebooks, and why each file that should have been one is not."""
    files, broken_zips = unzipped(submission.files)
    unreadable = dict.fromkeys(broken_zips, "it is a damaged or locked zip")
    unreadable |= {link: "it is a link" for link in submission.links if ".ipynb" in link.lower()}
    notebooks = {}
    for path, content in files.items():
        is_named_so = ".ipynb" in PurePosixPath(path).name.lower() and content[:2] != b"PK"
        if is_named_so or b"{" in content[:16]:
            try:
                notebooks[path] = read_notebook(content)
            except Unreadable as reason:
                if is_named_so:
                    unreadable[path] = str(reason)
    others = {
        path: content
        for path, content in files.items()
        if path not in notebooks and path not in unreadable and path not in STAMP_FILES
    }
    found = [
        SubmittedNotebook(path, part, _beside(path, others, files))
        for path, cells in notebooks.items()
        for part in without_feedback(cells)
    ]
    return found, unreadable


def _beside(notebook: str, others: dict[str, bytes], files: dict[str, bytes]) -> dict[str, bytes]:
    """Files in the notebook's own folder, over any handed in at the top of the submission."""
    folder = notebook.rpartition("/")[0]
    beside: dict[str, bytes] = {}
    for prefix in dict.fromkeys(["", f"{folder}/" if folder else ""]):
        for path, content in others.items():
            name = PurePosixPath(path.removeprefix(prefix))
            in_another_zip = any(f"{prefix}{parent}" in files for parent in name.parents)
            if path.startswith(prefix) and not in_another_zip:
                beside[str(name)] = content
    return beside
