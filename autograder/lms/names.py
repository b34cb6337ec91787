"""How each LMS names the files in its download."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from ..archives import READ_ERRORS, File
from ..errors import CannotStart
from .systems import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE
from .times import read_time

_CANVAS = re.compile(
    r"(?P<label>(?:(?P<early>LATE_)?anon_(?P<anonymous>[A-Za-z0-9]{5})"
    r"|(?P<name>\w*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*))"
    r"_(?:(?P<serial>[1-9]\d*)_|(?=(?:text|link)(?:-\d+)?\.html$)))(?P<file>.+)"
)
_MOODLE = re.compile(
    r"(?P<label>(?P<name>.*?)_(?P<id>\d+)_)assignsubmission_[a-z]+(?:_(?P<file>.*))?"
)
_BLACKBOARD = re.compile(
    r"(?P<head>.+?_.+?)_(?:attempt|[^\W\d_]+)_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<label>(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<date>(?:[^\W\d]+\.? \d\d?|\d\d?\.? (?:de )?[^\W\d]+\.?),? (?:de )?\d{4}),?"
    r"\s(?P<hour>\d\d?)[:_.]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp]\.?[Mm]\.?))?)"
    r"(?: ?- (?P<file>.+))?"
)
_RECEIPT_NAME = re.compile(r"[^:\n]+:\s*(?P<name>.*) \((?P<id>[^()\s]+)\)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Claim:
    """Whose a file is, and which of their attempts it belongs to."""

    file: File
    lms_id: str
    name: str
    own_path: tuple[str, ...]  # as the student named it; empty for a receipt
    label: str = ""
    time: str = ""
    serial: int = 0
    flagged_late: bool = False
    title: str = ""


def _matches(
    pattern: re.Pattern[str], files: list[File]
) -> Iterator[tuple[File, re.Match[str], tuple[str, ...]]]:
    """Each file with a part that fits, at any depth, and the student's own path after it."""
    for file in files:
        for depth, part in enumerate(file.parts):
            if match := pattern.fullmatch(part):
                yield file, match, (*filter(None, [match["file"]]), *file.parts[depth + 1 :])
                break


def _canvas(files: list[File]) -> list[Claim]:
    claims = [
        Claim(
            file,
            match["id"] or f"anon-{match['anonymous']}",
            match["name"] or "",
            own_path,
            match["label"],
            serial=int(match["serial"] or 0),
            flagged_late=bool(match["late"] or match["early"]),
        )
        for file, match, own_path in _matches(_CANVAS, files)
    ]
    # In ann_2027_10_ps1.ipynb and bo_2027_10_ps1.ipynb the numbers are a date, and not ids.
    owners = {(claim.lms_id, claim.name) for claim in claims}
    return claims if len({lms_id for lms_id, _ in owners}) > len(owners) / 2 else []


def _moodle(files: list[File]) -> list[Claim]:
    return [
        Claim(file, match["id"], match["name"], own_path, match["label"])
        for file, match, own_path in _matches(_MOODLE, files)
        if own_path
    ]


def _brightspace(files: list[File]) -> list[Claim]:
    claims = []
    for file, match, own_path in _matches(_BRIGHTSPACE, files):
        with suppress(ValueError):
            clock = f"{match['hour']}:{match['minute']} {match['half'] or ''}"
            time = read_time(f"{match['date']} {clock}").isoformat()
            claim = Claim(file, match["id"], match["name"], own_path, match["label"], time)
            claims += [claim] if own_path else []
    return claims


def _blackboard(files: list[File]) -> list[Claim]:
    claims = []
    for file, match, own_path in _matches(_BLACKBOARD, files):
        with suppress(ValueError):
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S").isoformat()
            claims.append(Claim(file, match["head"], "", own_path, time=time))
    if not claims:
        return []
    receipts = {c.lms_id: person for c in claims if not c.own_path and (person := _receipt(c))}
    title = _title({claim.lms_id for claim in claims}, receipts)
    return [
        replace(
            claim,
            lms_id=claim.lms_id.removeprefix(f"{title}_"),
            name=receipts.get(claim.lms_id, ("", ""))[0],
            title=title,
        )
        for claim in claims
        if claim.lms_id.startswith(f"{title}_")
    ]


def _receipt(claim: Claim) -> tuple[str, str] | None:
    """The full name and the username."""
    with suppress(*READ_ERRORS):
        content = claim.file.read() if claim.file.size < 1_000_000 else b""
        match = _RECEIPT_NAME.match(content[:500].decode("utf-8-sig", "replace"))
        if match and claim.lms_id.endswith(f"_{match['id']}"):
            return match["name"], match["id"]
    return None


def _title(heads: set[str], receipts: dict[str, tuple[str, str]]) -> str:
    """Each head is TITLE_USERNAME, and both can hold underscores."""
    titles = {head.removesuffix(f"_{username}") for head, (_, username) in receipts.items()}
    shared = os.path.commonprefix(list(heads))
    if not titles and len(heads) == 1 and " " in shared:  # a username has no space
        titles = {shared[: shared.find("_", shared.rindex(" "))]}
    elif not titles and "_" in shared:
        titles = {shared.rpartition("_")[0]}
    elif not titles:
        titles = {head.rpartition("_")[0] for head in heads}
    if len(titles) > 1:
        first, second, *_ = sorted(titles)
        raise CannotStart(f"The download mixes {first} and {second}. Give one assignment's files.")
    return titles.pop()


# The stricter a system's names, the earlier it comes, since a tie goes to the first.
READERS: dict[str, Callable[[list[File]], list[Claim]]] = {
    MOODLE: _moodle,
    BRIGHTSPACE: _brightspace,
    BLACKBOARD: _blackboard,
    CANVAS: _canvas,
}
