"""Looks up the rows of a grade file by the ids and names that a student goes by."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from .grade_file import GradeFile
from .sheet import Row


class Roster:
    """Each lookup gives every row that fits, so that the caller can refuse to guess."""

    def __init__(self, file: GradeFile) -> None:
        self.file = file
        self._rows: dict[tuple[str, object], list[Row]] = defaultdict(list)
        for row in file.students:
            keys: set[tuple[str, object]] = {("any", _plain_id(key)) for key in file.ids(row)}
            keys.add(("own", _plain_id(file.lms_id(row))))
            keys.add(("mailbox", file.cell(row, "email").partition("@")[0].casefold()))
            keys.add(("name", name_words(file.name(row))))
            keys |= {("group", _as_folder_name(row[column])) for column in file.group_columns}
            for key in keys:
                if key[1]:
                    self._rows[key].append(row)

    def with_lms_id(self, text: str) -> list[Row]:
        return self._rows.get(("own", _plain_id(text)), [])

    def with_any_id(self, text: str) -> list[Row]:
        return self._rows.get(("any", _plain_id(text)), [])

    def with_id(self, text: str) -> list[Row]:
        return self.with_lms_id(text) or self.with_any_id(text)

    def with_mailbox(self, text: str) -> list[Row]:
        return self._rows.get(("mailbox", text.casefold()), [])

    def named(self, name: str) -> list[Row]:
        return self._rows.get(("name", name_words(name)), [])

    def with_any_of(self, ids: Iterable[str]) -> list[Row]:
        return next(filter(None, map(self.with_id, ids)), [])

    def in_group(self, folder_name: str) -> list[Row]:
        """None if two groups' names come to the same folder name."""
        key = _as_folder_name(folder_name)
        rows = self._rows.get(("group", key), [])
        cells = {row[column] for row in rows for column in self.file.group_columns}
        return rows if sum(_as_folder_name(cell) == key for cell in cells) == 1 else []


def name_words(text: str) -> tuple[str, ...]:
    """A name without its accents, case, punctuation or order."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
    )
    return tuple(sorted(re.findall(r"[^\W_]+", re.sub("['’`]", "", letters.casefold()))))


def _plain_id(text: str) -> str:
    """A spreadsheet takes an id for a number: it drops zeros at the front, and adds a format."""
    text = text.lstrip("#").casefold()
    if re.fullmatch(r"\d{1,3}([,. ])\d{3}(\1\d{3})*", text):
        text = re.sub(r"\D", "", text)
    text = re.sub(r"^(\d+)[.,]00?$", r"\1", text)
    return text.lstrip("0") or text if text.isdecimal() else text


def _as_folder_name(name: str) -> str:
    """Without the characters that an LMS, or an unzipper, takes out of a folder's name."""
    name = re.sub(r"[`&<>\"|':\\/?*]", "", unicodedata.normalize("NFKC", name))
    return "".join(name.replace("_", " ").split()).rstrip(".").casefold()
