"""D2L Brightspace. Its download and its grade file share no id, so students are found by name."""

import re
from contextlib import suppress
from dataclasses import replace

from ...archives import File
from ..grade_file import Column, GradeFile, read_number
from ..protocol import DownloadedFile, Feedback, HandIn, Identity, Lms, named_like
from ..roster import Roster
from ..sheet import Row
from ..times import read_time

_FILE = re.compile(
    r"(?P<label>(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<date>(?:[^\W\d]+\.? \d\d?|\d\d?\.? (?:de )?[^\W\d]+\.?),? (?:de )?\d{4}),?"
    r"\s(?P<hour>\d\d?)[:_.]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp]\.?[Mm]\.?))?)"
    r"(?: ?- (?P<file>.+))?"
)
_COLUMN = re.compile(
    r"(?i)(?P<title>.+?) Points Grade ?(?:<(?:.*MaxPoints: ?(?P<maximum>\d[\d.,]*))?.*>)?"
)
_HEADINGS = {"number": ("orgdefinedid",), "end": ("endoflineindicator",)}


class Brightspace(Lms):
    name, rank, feedback_menu = "Brightspace", 2, "Add Feedback Files"

    def read_download(self, files: list[File]) -> list[DownloadedFile]:
        found = []
        for file, match, path in named_like(_FILE, files):
            clock = f"{match['hour']}:{match['minute']} {match['half'] or ''}"
            with suppress(ValueError):
                time = read_time(f"{match['date']} {clock}").isoformat()
                found.append(
                    DownloadedFile(file, match["id"], match["name"], path, match["label"], time)
                )
        return [each for each in found if each.own_path]

    def is_clutter(self, file: File) -> bool:
        return file.parts[-1] == "index.html"

    def read_grade_file(self, table: GradeFile) -> GradeFile | None:
        roles = table.find_roles(_HEADINGS)
        columns = [
            Column(index, match[0], match["title"], "", read_number(match["maximum"] or ""))
            for index, match in table.headings_like(_COLUMN).items()
        ]
        is_ours = roles.keys() & {"username", "number"} and (columns or "end" in roles)
        return replace(table, roles=roles, columns=columns) if is_ours else None

    def own_rows(self, roster: Roster, person: Identity, hand_in: HandIn) -> list[Row]:
        # The download's id for a student could be another's student number.
        ids = [each for each in (*person.aliases, person.student) if each != hand_in.lms_id]
        if rows := roster.with_any_of(ids) or roster.named(hand_in.name):
            return rows
        first, _, rest = hand_in.name.partition(" ")  # some sites put a username or number first
        named = roster.named(rest)
        could_be_name = first.isalpha() and (first.istitle() or " " not in rest)
        return [
            row
            for row in roster.with_any_id(first)
            if row in named or not (roster.file.name(row) or could_be_name)
        ]

    def why_no_row(self, file: GradeFile, person: Identity) -> str:
        if "last" not in file.roles:
            return "The file has no names to match. Export it with Last Name and First Name."
        return super().why_no_row(file, person)

    def feedback_files(self, hand_in: HandIn, feedback: Feedback) -> dict[str, bytes]:
        folder = min(hand_in.labels.values())
        return {f"{folder}/{name}": page for name, page in feedback.pages.items()}
