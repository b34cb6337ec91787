"""The folder that the site goes in. Only files that we wrote there are ever replaced or removed."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from ..course.folder import Course
from ..errors import CannotStart
from ..files import write_atomically

_RECORD = ".autograder-site.json"  # the digest of each file that we wrote


class Destination:
    def __init__(self, course: Course, folder: Path) -> None:
        self._folder = folder
        names = (course.directory.release_directory, course.settings.lessons)
        own = [*course.private_paths(), *(course.root / name for name in names)]
        for place in {path.resolve() for path in own} - {course.root.resolve()}:
            if folder.resolve().is_relative_to(place):
                raise CannotStart(f"{folder} is among the course's own files. Try -o site.")
            if place.is_relative_to(folder.resolve()):
                raise CannotStart(f"{folder} holds the course and its solutions. Try -o site.")
        self._written = self._read_record()
        is_empty = not (folder.is_file() or any(folder.glob("[!.]*")))
        if not (is_empty or self._written):
            raise CannotStart(
                f"{folder} is in use, and is not a site that this command wrote. "
                "Name a new or empty folder."
            )

    def write(self, files: dict[str, bytes]) -> None:
        digests = {name: _digest(content) for name, content in files.items()}
        for name in sorted({*files, *self._written}):
            path, ours = self._folder / name, (digests.get(name), self._written.get(name))
            if path.exists() and _digest(path.read_bytes()) not in ours:
                raise CannotStart(
                    f"{path} has been changed or added by hand, and would be lost, so the site "
                    "was not written. Move that file away, or name another folder."
                )
        # Recorded first, so that a run which is cut short can be finished by the next.
        self._record(digests | self._written)
        for name in self._written.keys() - files.keys():
            self._remove(name)
        for name, content in files.items():
            write_atomically(self._folder / name, content)
        self._record(digests)

    def _remove(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # at the first folder that is not empty
            for parent in Path(name).parents[:-1]:
                (self._folder / parent).rmdir()

    def _read_record(self) -> dict[str, str]:
        try:
            record = dict(json.loads((self._folder / _RECORD).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}
        home = self._folder.resolve()
        return {n: record[n] for n in record if (home / n).resolve().is_relative_to(home)}

    def _record(self, digests: dict[str, str]) -> None:
        text = json.dumps(digests, indent=1, sort_keys=True)
        write_atomically(self._folder / _RECORD, text.encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()  # git may change endings
