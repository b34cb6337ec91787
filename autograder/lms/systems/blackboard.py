"""Blackboard Learn. It takes no feedback as a zip."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from ...archives import READ_ERRORS, File
from ...errors import CannotStart
from ..grade_file import Column, GradeFile, read_number
from ..protocol import DownloadedFile, Lms, named_like

_FILE = re.compile(
    r"(?P<head>.+?_.+?)_(?:attempt|[^\W\d_]+)_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_RECEIPT = re.compile(r"[^:\n]+:\s*(?P<name>.*) \((?P<id>[^()\s]+)\)\s*$", re.MULTILINE)
_COLUMN = re.compile(r"(?P<title>.+?) ?(?:\[(?P<note>[^\[\]]*)\] ?)?\|(?P<key>\w+)")
_MAXIMUM = re.compile(r": ?(\d[\d.,]*)")


class Blackboard(Lms):
    name, rank = "Blackboard", 3

    def read_download(self, files: list[File]) -> list[DownloadedFile]:
        found = []  # at first each id is TITLE_USERNAME, and both parts can hold underscores
        for file, match, own_path in named_like(_FILE, files):
            with suppress(ValueError):
                time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S").isoformat()
                found.append(DownloadedFile(file, match["head"], "", own_path, time=time))
        if not found:
            return []
        receipts = {each.lms_id: receipt for each in found if (receipt := _receipt(each))}
        title = _title({each.lms_id for each in found}, receipts)
        return [
            replace(
                each,
                lms_id=each.lms_id.removeprefix(f"{title}_"),
                name=receipts[each.lms_id]["name"] if each.lms_id in receipts else "",
                title=title,
            )
            for each in found
            if each.lms_id.startswith(f"{title}_")
        ]

    def read_grade_file(self, table: GradeFile) -> GradeFile | None:
        roles, headings = table.find_roles({}), table.headings_like(_COLUMN)
        if "username" not in roles or not headings:
            return None
        columns = []
        for index, match in headings.items():
            note = match["note"] or ""
            maximum = read_number("".join(_MAXIMUM.findall(note)[:1]))
            if "up to" not in note.lower():  # a total
                columns.append(Column(index, match[0], match["title"], match["key"], maximum))
        return replace(table, roles=roles | {"id": roles["username"]}, columns=columns)


def _receipt(found: DownloadedFile) -> re.Match[str] | None:
    if found.own_path or found.file.size > 1_000_000:
        return None
    with suppress(*READ_ERRORS):
        match = _RECEIPT.match(found.file.read()[:500].decode("utf-8-sig", "replace"))
        if match and found.lms_id.endswith(f"_{match['id']}"):
            return match
    return None


def _title(heads: set[str], receipts: dict[str, re.Match[str]]) -> str:
    shared = os.path.commonprefix(list(heads))
    if receipts:
        titles = {head.removesuffix(f"_{receipt['id']}") for head, receipt in receipts.items()}
    elif len(heads) == 1 and " " in shared:  # a username has no space
        titles = {shared[: shared.find("_", shared.rindex(" "))]}
    elif "_" in shared:
        titles = {shared.rpartition("_")[0]}
    else:
        titles = {head.rpartition("_")[0] for head in heads}
    if len(titles) > 1:
        first, second, *_ = sorted(titles)
        raise CannotStart(f"The download mixes {first} and {second}. Give one assignment's files.")
    return titles.pop()
