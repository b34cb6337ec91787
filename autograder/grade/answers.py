"""Which of a student's cells a marker would read for each question."""

import ast
import hashlib

from ..cells import Cell, parse
from ..course.assignment import Master
from ..restore import Placed, Restored
from ..sanitize import safe_attachments, safe_markdown


def is_unanswered(master: Master, restored: Restored, index: int) -> bool:
    """An untouched stub, with nothing about that could be the answer in the wrong cell."""
    cell = restored.cells[index].cell
    if cell.lines != master.by_grade_id[cell.grade_id].lines:
        return False
    own = {
        at: placed.cell
        for at, placed in enumerate(restored.cells)
        if placed.role == "student" and not placed.cell.is_answer
    }
    if index - 1 in own or index + 1 in own:
        return False
    if cell.kind != "code":
        return all(other.kind == "code" and _is_only_code(other) for other in own.values())
    start = max((at for at in range(index) if restored.cells[at].cell.points), default=0)
    tasks = (at for at, placed in enumerate(restored.cells) if at > index and placed.cell.is_task)
    stop = next(tasks, len(restored.cells))  # what follows a task is the answer to that
    return not (cell.is_graded and any(start < at < stop and own[at].kind == "code" for at in own))


def _is_only_code(cell: Cell) -> bool:
    """Not prose, and not just comments, strings or printed text, where an answer could be."""
    tree = parse(cell.source)
    return tree is not None and any(
        not isinstance(statement, ast.Expr)
        or any(isinstance(n, ast.Name) and n.id != "print" for n in ast.walk(statement))
        for statement in tree.body
    )


def answer_digests(restored: Restored) -> dict[str, str]:
    """For each graded cell, a digest of the student's cells that a marker would read for it."""
    cells, digests = restored.cells, {}
    graded = [i for i, placed in enumerate(cells) if placed.cell.is_graded]
    tested: list[Placed] = []
    for before, index, after in zip([-1, *graded], graded, [*graded[1:], len(cells)], strict=False):
        cell = cells[index].cell
        if cell.is_test:  # several tests in a row share one answer
            section = tested = _students(cells[before + 1 : index + 1]) or tested
        elif cell.is_task:
            section = _students(cells[index:after])
        else:
            section = tested = _block_around(cells, index)
        text = [_as_read(placed.cell) for placed in section]
        digests[cell.grade_id] = hashlib.sha256(ascii(text).encode()).hexdigest()[:16]
    return digests


def _as_read(cell: Cell) -> object:
    """As the marker sees it, which is also how it comes back in a marked copy."""
    if cell.kind == "code":
        return cell.lines, cell.attachments
    return Cell(cell.kind, safe_markdown(cell.source)).lines, safe_attachments(cell.attachments)


def _students(cells: tuple[Placed, ...]) -> list[Placed]:
    return [placed for placed in cells if placed.role == "student"]


def _block_around(cells: tuple[Placed, ...], index: int) -> list[Placed]:
    def is_extra(at: int) -> bool:
        return 0 <= at < len(cells) and cells[at].role == "student" and not cells[at].cell.is_answer

    start, stop = index, index + 1
    while is_extra(start - 1):
        start -= 1
    while is_extra(stop):
        stop += 1
    return list(cells[start:stop])
