"""Reads a submission's folder into memory, within limits and without following links."""

import io
import os
import stat
import zipfile
import zlib
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from ..errors import Held

MAX_BYTES = 250_000_000
MAX_FILES = 10_000
CLUTTER = (
    *("__MACOSX", "._*", ".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__", "*.pyc"),
    *(".git", ".venv", "venv", ".virtual_documents", "node_modules", ".ipynb_checkpoints"),
)
_TOO_LARGE = (
    f"It holds over {MAX_BYTES // 1_000_000} MB or {MAX_FILES:,} files. "
    "Remove what the assignment does not need, and grade again."
)


@dataclass(frozen=True)
class Submission:
    files: dict[str, bytes]
    links: tuple[str, ...] = ()


def read_submission(folder: Path, ignore: list[str]) -> Submission:
    if folder.is_symlink() or folder.parent.is_symlink():
        raise Held("Its folder is a link, and links are not followed. Copy the files in.")
    paths, links, total, waiting = [], [], 0, [folder]
    try:
        while waiting:
            for path in sorted(waiting.pop().iterdir()):
                if any(fnmatch(path.name, pattern) for pattern in (*CLUTTER, *ignore)):
                    continue
                status = path.lstat()
                if stat.S_ISDIR(status.st_mode):
                    waiting.append(path)
                elif stat.S_ISREG(status.st_mode):
                    paths.append(path)
                    total += status.st_size
                else:
                    links.append(path.relative_to(folder).as_posix())
                if total > MAX_BYTES or len(paths) + len(waiting) > MAX_FILES:
                    raise Held(_TOO_LARGE)
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    except OSError as error:
        name = os.path.basename(error.filename or "")
        raise Held(
            f"{name} cannot be read ({error.strerror}). Mend that and grade again."
        ) from None
    return Submission(files, tuple(links))


def unzipped(files: dict[str, bytes], depth: int = 2) -> tuple[dict[str, bytes], list[str]]:
    """The files, plus what is in their zips as `ZIP/NAME`; and the zips that would not open."""
    found: dict[str, bytes] = {}
    broken = []
    for name, content in files.items():
        if depth and content.startswith(b"PK\x03\x04"):
            room = MAX_BYTES - sum(map(len, found.values()))
            try:
                found |= {f"{name}/{inner}": data for inner, data in _unzip(content, room).items()}
            except (zipfile.BadZipFile, RuntimeError, EOFError, ValueError, OSError, zlib.error):
                broken.append(name)
    if not found:
        return files, broken
    deeper, also_broken = unzipped(found, depth - 1)
    return files | deeper, broken + also_broken


def _unzip(content: bytes, room: int) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        paths = {
            entry: PurePosixPath(entry.filename.replace("\\", "/")) for entry in archive.filelist
        }
        if not any(
            ".ipynb" in path.name.lower() or path.suffix == ".zip" for path in paths.values()
        ):
            return {}  # data, such as an .xlsx or .npz file
        wanted = {
            entry: path
            for entry, path in paths.items()
            if not entry.filename.endswith(("/", "\\"))
            and not stat.S_ISLNK(entry.external_attr >> 16)
            and not (path.is_absolute() or ".." in path.parts or ":" in str(path))
            and not any(fnmatch(part, p) for part in path.parts for p in CLUTTER)
        }
        if len(wanted) > MAX_FILES or sum(entry.file_size for entry in wanted) > room:
            raise Held(_TOO_LARGE)
        return {str(path): archive.read(entry) for entry, path in wanted.items()}
