"""Finds copies of a solution among the files that would go out with an assignment."""

import gzip
import html
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..archives import READ_ERRORS, ZIP_START, files_in_zip
from ..cells import Cell
from ..course.folder import ANSWERS_FILE, Course
from .findings import Finding
from .markers import Markers, course_markers

_MOST_UNPACKED = 100_000_000  # bytes read from one archive
_SHORTEST_SECRET = {"code": 16, "markdown": 40}  # letters; less could turn up by chance
_COPY_WORD = re.compile(r"copy|backup|bak\b|checkpoint|old\b|orig|draft|untitled|solution", re.I)
_TELLING_NAME = re.compile(r"solution|soln|answers|answer.?key|mark.?scheme", re.I)
_KNOWN_ANSWER = re.compile(r"\[\[(?:right|wrong)\]\].{0,2000}?question=")
_MOVE = "Move it out of the assignment's folder."

Secret = tuple[str, list[str]]  # what it is, and the pieces of text that make it up


def stray_copies(course: Course, name: str, notebooks: dict[Path, list[Cell]]) -> Iterator[Finding]:
    source, markers = course.source(name), course_markers(course.config)
    secrets = [s for cells in notebooks.values() for c in cells for s in _secrets(c, markers)]
    for path, cells in notebooks.items():
        if original := _original_of(path, notebooks):
            yield Finding(course.show(path), "", f"It is a copy of {original.name}.", _MOVE)
        elif not any(cell.is_answer or cell.is_graded for cell in cells):  # released as it stands
            text = _squeezed("".join(cell.source for cell in cells))
            if held := _first_in(text, secrets):
                yield Finding(course.show(path), "", f"It would give students {held}.", _MOVE)
    pairs = [(f"{k.begin} text", [_squeezed(k.begin), _squeezed(k.end)]) for k in markers]
    secrets += [pair for pair in pairs if len("".join(pair[1])) >= _SHORTEST_SECRET["code"]]
    released = course.support_files(name)
    if any(path.is_relative_to(source / ".git") for path in released):
        cure = 'Add ".git" to c.CourseDirectory.ignore in nbgrader_config.py.'
        yield Finding(course.show(source / ".git"), "", "It holds the source's history.", cure)
    for path in released:
        is_named_so = _TELLING_NAME.search(path.name) or any(
            _extends(path.stem, notebook.stem)
            and _COPY_WORD.search(path.stem)
            or path.stem == notebook.stem
            for notebook in notebooks
        )
        if path.suffix.lower() == ".pdf" and is_named_so:  # its text is out of our reach
            cure = f"{_MOVE} If it holds no solutions, call it something else, such as handout.pdf."
            yield Finding(course.show(path), "", "It is named like an export of the source.", cure)
        elif held := _held_in(path.read_bytes(), secrets):
            yield Finding(course.show(path), "", f"It would give students {held}.", _MOVE)


def _original_of(path: Path, notebooks: dict[Path, list[Cell]]) -> Path | None:
    """A notebook with the same questions, if this one is also named like a copy of it."""
    ids = {p: {cell.grade_id for cell in cells if cell.is_answer} for p, cells in notebooks.items()}
    prompts = {p: {cell.lines for cell in cells} for p, cells in notebooks.items()}
    for other in notebooks:
        is_named_so = _extends(path.stem, other.stem) or (
            _COPY_WORD.search(path.stem) and not _COPY_WORD.search(other.stem)
        )
        is_alike = all(2 * len(s[path] & s[other]) > len(s[path]) for s in (ids, prompts))
        if is_named_so and is_alike:
            return other
    return None


def _extends(name: str, original: str) -> bool:
    return name != original and bool(re.search(rf"{re.escape(original)}(?!\d)", name))


def _secrets(cell: Cell, markers: tuple[Markers, ...]) -> Iterator[Secret]:
    lines = cell.source.split("\n")
    for kind in markers:
        is_solution = kind is markers[0]
        hidden = [lines[number] for number in kind.inside(cell)]
        if is_solution and cell.is_answer:
            # With its signature, so that a one-line body is not taken for any module's line.
            hidden = (
                [line for line in lines if line.startswith("def ")] + hidden if hidden else lines
            )
        if cell.kind == "code":
            hidden = [re.sub(r"(^|\s)#.*", "", line) for line in hidden]
            hidden = [line for line in hidden if not re.match(r"\s*(import|from) ", line)]
        pieces = list(dict.fromkeys(filter(None, map(_squeezed, hidden))))
        if len("".join(pieces)) >= _SHORTEST_SECRET.get(cell.kind, 40):
            yield f"the {kind.subject.lower()} of {cell.grade_id or 'a cell'}", pieces


def _held_in(content: bytes, secrets: list[Secret]) -> str:
    for part in _unpacked(content):
        text = part.decode(errors="replace")
        readings = [text]
        if "</" in text:  # an export colours each word apart
            readings.append(html.unescape(re.sub(r"<[^<>]*>", "", text)))
        for reading in map(_squeezed, readings):
            if held := _first_in(reading, secrets):
                return held
            if _KNOWN_ANSWER.search(reading):
                return f"the known answers of {ANSWERS_FILE}"
    return ""


def _unpacked(content: bytes) -> Iterator[bytes]:
    yield content
    with suppress(*READ_ERRORS):
        if content.startswith(b"\x1f\x8b"):
            yield gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MOST_UNPACKED)
        elif content.startswith(ZIP_START):
            room = _MOST_UNPACKED
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for file in sorted(files_in_zip(archive, ignore=()), key=lambda file: file.size):
                    if (room := room - file.size) >= 0:
                        yield file.read()


def _first_in(text: str, secrets: list[Secret]) -> str:
    return next((what for what, pieces in secrets if all(p in text for p in pieces)), "")


def _squeezed(text: str) -> str:
    """Without what changes from one format to another: spacing, quotes and their escapes."""
    return text.translate(dict.fromkeys(map(ord, " \t\r\n\0\xa0\"'\\")))
