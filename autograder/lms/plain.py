"""A folder of notebooks, or of folders, that are named for their students."""

import os
import re
from collections import defaultdict

from ..archives import File
from .protocol import DownloadedFile

PLAIN = "plain"  # stored in place of a system's name

_WORK = re.compile(r"(.*?)\.(?:ipynb(?:\.\w+)?|zip)", re.IGNORECASE)
_COPY = re.compile(r"^copy of\b ?| ?\(\d+\)$|[ -]+copy ?\d*$", re.IGNORECASE)
_VERSION = re.compile(r"[ _.-]+(?:v\d+|final|revised|updated|fixed|resubmi\w+)$", re.IGNORECASE)


def is_work(name: str) -> bool:
    return bool(_WORK.fullmatch(name))


def read_plain(files: list[File], titles: list[str]) -> tuple[list[DownloadedFile], dict[str, str]]:
    """The claims, and the files that could be two people's. `titles` are no part of a name."""
    work = [file for file in files if is_work(file.parts[-1])]
    wrapper = tuple(os.path.commonprefix([file.parts[:-1] for file in work]))
    while wrapper and not any(_owner(file.parts[len(wrapper) :], titles)[0] for file in work):
        wrapper = wrapper[:-1]  # it is the folder of the only student
    depth = len(wrapper)
    tops = {file.parts[: depth + 1] for file in work}
    rivals: dict[tuple[str, str], list[DownloadedFile]] = defaultdict(list)
    for file in files:
        student, title = _owner(file.parts[depth:], titles)
        if student and file.parts[: depth + 1] in tops:
            top, *inside = file.parts[depth:]
            inside = inside[1:] if inside[1:] and inside[0] == titles[0] else inside
            claim = DownloadedFile(file, student, "", tuple(inside) or (top,), label=top)
            # Only an assignment of several notebooks leaves room for several files a student.
            # abby_ps1_v2 keeps that id, unless there is an abby for it to be mistaken for.
            student = _owner((_VERSION.sub("", student), ""), titles)[0] or student
            rivals[student.casefold(), title if len(titles) > 2 else ""].append(claim)
    claims: list[DownloadedFile] = []
    doubtful: dict[str, str] = {}
    for group in rivals.values():
        if len({claim.label for claim in group}) == 1:
            claims += group
        else:
            reason = "These may be one student's or two. Remove one, or rename them apart."
            doubtful |= {claim.file.path: reason for claim in group}
    return claims, doubtful


def _owner(parts: tuple[str, ...], titles: list[str]) -> tuple[str, str]:
    """The student that a path is named for, and the title that stood beside their name."""
    if not parts:
        return "", ""
    match = _WORK.fullmatch(parts[0])
    name = _COPY.sub("", match[1] if match and len(parts) == 1 else parts[0]).strip()
    for title in sorted(titles, key=len, reverse=True):
        word = re.escape(title)
        rest, found = re.subn(rf"(?i)^{word}(?:[ _.-]+|$)|[ _.-]+{word}$", "", name, count=1)
        if found:
            return _owner((rest, ""), titles)[0] if rest else "", title
    return "" if re.fullmatch(r"(?i)untitled\d*", name) else name, ""
