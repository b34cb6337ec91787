"""Finds a grade file's separator and header, and which system wrote it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ..errors import CannotStart
from .grade_file import GradeFile
from .sheet import SEPARATORS, Sheet
from .systems import SYSTEMS

_TOP_ROWS = 50  # a person may have put a title above the header


def read_grade_file(path: Path) -> GradeFile:
    sheet = Sheet.read(path)
    for is_guess in (False, True):
        for top in _possible_tops(path, sheet):
            for lms in SYSTEMS.values():
                read = lms.guess_grade_file if is_guess else lms.read_grade_file
                if read(top) and (file := read(_whole(top))):
                    return _complete(replace(file, system=lms.name))
    raise CannotStart(
        f"{path} has no header that we know from {', '.join(SYSTEMS)}. "
        "Export it again from the LMS, and keep its header and the order of its columns."
    )


def _possible_tops(path: Path, sheet: Sheet) -> Iterator[GradeFile]:
    for separator in SEPARATORS:
        rows = [row for row in islice(sheet.rows(separator), _TOP_ROWS) if any(row.values)]
        for index, header in enumerate(rows):
            yield GradeFile(path, sheet, separator, header, rows[index + 1 :])


def _whole(top: GradeFile) -> GradeFile:
    below = (row for row in top.sheet.rows(top.separator) if row.start > top.header.start)
    return replace(top, rows=[row for row in below if any(row.values)])


def _complete(file: GradeFile) -> GradeFile:
    for row in file.rows:
        is_open = any(cell.count('"') % 2 for cell in row.written if cell.lstrip()[:1] == '"')
        if is_open or any(row.values[len(file.header.written) :]):
            fault = "a quote that is not closed" if is_open else "more cells than the header"
            raise CannotStart(
                f"Row {row.number} of {file.path} has {fault}. Mend it, or export again."
            )
    if not (file.students and file.columns):
        lack = "students" if file.columns else "column of points for an assignment"
        raise CannotStart(
            f"{file.path} has no {lack}. Check that in {file.system}, and export it again."
        )
    return file
