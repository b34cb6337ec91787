"""Lists the files in a zip or a folder, within limits and without unpacking anything."""

import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from ..errors import CannotStart
from ..intake.folder import CLUTTER

MAX_BYTES = 10_000_000_000
MAX_FILES = 100_000
READ_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_NOISE = (*CLUTTER, "~$*", ".~lock.*", "*:Zone.Identifier")


@dataclass(frozen=True, eq=False)
class File:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]

    @property
    def path(self) -> str:
        return "/".join(self.parts)


@contextmanager
def open_download(path: Path) -> Iterator[list[File]]:
    if path.is_dir():
        yield _within_limits(path, _walk(path))
        return
    if not path.exists():
        raise CannotStart(f"There is no {path}. Name the zip from your LMS, or its folder.")
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise CannotStart(
            f"{path} is not a zip, or is cut short. Download it again, or name a folder."
        ) from None
    with archive:
        yield _within_limits(path, _entries(path, archive))


def _within_limits(path: Path, files: Iterable[File]) -> list[File]:
    kept, total = [], 0
    for file in files:
        kept.append(file)
        total += file.size
        if total > MAX_BYTES or len(kept) > MAX_FILES:
            raise CannotStart(
                f"{path} holds over {MAX_BYTES // 10**9} GB or {MAX_FILES:,} files, so nothing "
                "was taken in. Download the class in parts, and grade each."
            )
    return sorted(kept, key=lambda file: file.parts)


def _entries(path: Path, archive: zipfile.ZipFile) -> Iterator[File]:
    for entry in archive.filelist:
        name = entry.filename.replace("\\", "/")
        if not entry.flag_bits & 0x800:  # macOS writes UTF-8 names without flagging them
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        parts = _parts(name.split("/"))
        if ".." in parts or re.match(r"/|[A-Za-z]:(?! )", name):
            raise _refusal(path, name, "points outside the download")
        if not parts or name.endswith("/") or any(map(_is_noise, parts)):
            continue
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise _refusal(path, name, "is a link, which could point anywhere")
        if entry.flag_bits & 1:
            raise CannotStart(f"{path} is locked by a password. Unpack it, and name the folder.")
        yield File(parts, entry.file_size, partial(_read_entry, archive, entry))


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as stream:  # with no length, a false size would not bound memory
        return stream.read(entry.file_size + 1)


def _walk(root: Path) -> Iterator[File]:
    waiting = [root]
    while waiting:
        for path in waiting.pop().iterdir():
            if _is_noise(path.name):
                continue
            status, relative = path.lstat(), path.relative_to(root)
            if stat.S_ISDIR(status.st_mode):
                waiting.append(path)
            elif stat.S_ISREG(status.st_mode):
                names = [os.fsencode(part).decode(errors="replace") for part in relative.parts]
                yield File(_parts(names), status.st_size, path.read_bytes)
            else:
                raise _refusal(root, relative.as_posix(), "is a link, which could point anywhere")


def _parts(names: list[str]) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", name) for name in names if name not in ("", "."))


def _is_noise(name: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in _NOISE)


def _refusal(path: Path, name: str, fault: str) -> CannotStart:
    return CannotStart(f"In {path}, {name} {fault}, so nothing was taken in. Remove it.")
