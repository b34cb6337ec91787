"""Says which of the instructor's cells each of the student's stands for, surest evidence first."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from ..cells import Cell, parse
from ..course.assignment import Master
from .pieces import Piece, defined_names, in_order, share_from

Likeness = Callable[[int, Cell], float]


def label_by_metadata(master: Master, submitted: list[Cell]) -> list[Piece]:
    by_grade_id = {cell.grade_id: slot for slot, cell in enumerate(master.cells) if cell.grade_id}
    by_id = {cell.id: slot for slot, cell in enumerate(master.cells) if cell.id}
    if _was_renumbered(master, submitted):
        by_id = {}
    return [
        Piece(cell, by_grade_id.get(cell.grade_id, None if cell.grade_id else by_id.get(cell.id)))
        for cell in submitted
    ]


def _was_renumbered(master: Master, submitted: list[Cell]) -> bool:
    """Some tools call the cells cell-0, cell-1 and so on, which may be the ids of other cells."""
    owners = {cell.lines: cell.id for cell in master.cells if cell.lines and not cell.is_answer}
    known = [cell for cell in submitted if cell.lines in owners]
    return 2 * sum(cell.id == owners[cell.lines] for cell in known) < len(known)


def identify(master: Master, pieces: list[Piece], notes: list[str]) -> None:
    """Fill in each piece's slot. A piece left with none is the student's own."""
    _release_reused_copies(master, pieces)
    before = {piece.slot for piece in pieces}
    _match_unique_text(master, pieces)
    before |= _take_copies_as_other_answers(master, pieces, notes)
    for slots, free in _gaps(master, pieces):
        _align(slots, free, partial(_by_content, master))
    for slot in _missing(master, pieces):  # moved as well as stripped
        free = [piece for piece in pieces if piece.slot is None]
        if master.cells[slot].is_answer or master.cells[slot].is_test:
            _align([slot], free, partial(_by_content, master))
    for slots, free in _gaps(master, pieces):
        for piece in _align(slots, free, partial(_by_kind, master)):
            piece.is_guess = True
    found = [master.cells[p.slot] for p in pieces if p.slot is not None and p.slot not in before]
    if names := [cell.grade_id for cell in found if cell.is_answer or cell.is_test]:
        listed = ", ".join(names) if len(names) <= 3 else f"{len(names)} cells"
        notes.append(f"Recognised {listed} by content and position, as the labels were lost.")


def _release_reused_copies(master: Master, pieces: list[Piece]) -> None:
    """A copy of an instructor's cell that has been typed over is the student's own."""
    copies: dict[int, list[Piece]] = {}
    for piece in pieces:
        if piece.slot is not None and not master.cells[piece.slot].is_answer:
            copies.setdefault(piece.slot, []).append(piece)
    unlabelled = {piece.cell.lines: piece for piece in pieces if piece.slot is None}
    for slot, group in copies.items():
        original = master.cells[slot]
        if original.lines and original.lines in unlabelled:
            group.append(unlabelled[original.lines])
        if len(group) > 1:
            shares = {piece: share_from(original, piece.cell) for piece in group}
            closest = max(group, key=lambda p: (p.cell.lines == original.lines, shares[p]))
            for piece in group:
                if piece is not closest and shares[piece] < 1:
                    piece.slot = None


def _take_copies_as_other_answers(
    master: Master, pieces: list[Piece], notes: list[str]
) -> set[int]:
    """An edited copy of one answer's cell, where another answer belongs and none was given."""
    answers = {p: p.slot for p in pieces if p.slot is not None and master.cells[p.slot].is_answer}
    if len(set(answers.values())) == len(answers):
        return set()
    work = {
        p: slot for p, slot in answers.items() if p.cell.lines not in ((), master.cells[slot].lines)
    }
    fixed = [piece for piece in pieces if piece not in answers]
    places = {pieces.index(piece): piece.slot or 0 for piece in in_order(master.cells, fixed)}

    taken: set[int] = set()
    for copy, own in work.items():
        position = pieces.index(copy)
        low = max((slot for at, slot in places.items() if at < position), default=-1)
        high = min(
            (slot for at, slot in places.items() if at > position), default=len(master.cells)
        )
        twins = {
            other.cell.lines for other in answers if answers[other] == own and other is not copy
        }
        if low < own < high or not twins or copy.cell.lines in twins:
            continue
        for slot in range(low + 1, high):
            wanted, asked = master.cells[slot], defined_names(master.cells[slot].source)
            is_free = wanted.is_answer and slot not in {*work.values(), *taken}
            fits = wanted.kind == copy.cell.kind and (
                not asked or asked & defined_names(copy.cell.source)
            )
            if is_free and fits:
                copy.slot = slot
                taken.add(slot)
                notes.append(f"Took a copy of {master.cells[own].grade_id} as {wanted.grade_id}.")
                break
    return taken


def _match_unique_text(master: Master, pieces: list[Piece]) -> None:
    counts = Counter(cell.lines for cell in master.cells)
    unique = {c.lines: s for s, c in enumerate(master.cells) if c.lines and counts[c.lines] == 1}
    taken = {piece.slot for piece in pieces}
    for piece in pieces:
        slot = unique.get(piece.cell.lines) if piece.slot is None else None
        # A second copy of a stub is labelled only so that it can be dropped.
        if slot is not None and (slot not in taken or master.cells[slot].grade_id):
            piece.slot = slot
            taken.add(slot)


def _missing(master: Master, pieces: list[Piece]) -> list[int]:
    return sorted(set(range(len(master.cells))) - {piece.slot for piece in pieces})


def _gaps(master: Master, pieces: list[Piece]) -> Iterator[tuple[list[int], list[Piece]]]:
    """Between each two cells that are in their places: the empty slots and the free pieces."""
    if not (missing := _missing(master, pieces)):
        return
    anchors, low = in_order(master.cells, pieces), -1
    free: list[Piece] = []
    for piece in [*pieces, end := Piece(Cell("raw", ""), len(master.cells))]:
        if piece.slot is None:
            free.append(piece)
        elif piece in anchors or piece is end:
            yield [slot for slot in missing if low < slot < piece.slot], free
            low, free = piece.slot, []


def _align(slots: list[int], free: list[Piece], likeness: Likeness) -> list[Piece]:
    """Pair slots with pieces, keeping the order of both, for the greatest total likeness."""
    row: list[tuple[float, tuple[tuple[int, Piece], ...]]] = [(0, ())] * (len(free) + 1)
    for slot in slots:
        above, row = row, row[:1]
        for index, piece in enumerate(free):
            options = [row[-1], above[index + 1]]
            if score := likeness(slot, piece.cell):
                options.append((above[index][0] + score, (*above[index][1], (slot, piece))))
            row.append(max(options, key=lambda option: option[0]))
    for slot, piece in row[-1][1]:
        piece.slot = slot
    return [piece for _, piece in row[-1][1]]


def _by_content(master: Master, slot: int, cell: Cell) -> float:
    original = master.cells[slot]
    if not cell.lines:
        return 0
    if cell.lines == original.lines:
        return 3
    if not original.is_answer:
        share = share_from(original, cell)
        if original.kind != "code":  # a short answer can be made of its prompt's words
            share = min(share, share_from(Cell("markdown", cell.source), original))
        return share if share > 0.6 and cell.kind == original.kind else 0
    if original.kind != "code" or not (cell.kind == "code" or _looks_like_code(cell)):
        return 0
    names = defined_names(cell.source)
    is_live = cell.kind == "code"  # an attempt turned to markdown may have been set aside
    return 1 + is_live + share_from(original, cell) / 2 if names & _asked_for(master, slot) else 0


def _by_kind(master: Master, slot: int, cell: Cell) -> float:
    original = master.cells[slot]
    if not (original.is_answer and cell.lines) or cell.is_test:
        return 0
    if cell.kind == original.kind:
        return 1
    return 0.5 * (_looks_like_code(cell) == (original.kind == "code"))


def _asked_for(master: Master, slot: int) -> frozenset[str]:
    """The names that the stub defines or, failing that, that the next test uses."""
    if names := defined_names(master.cells[slot].source):
        return names
    test = next((master.in_full(cell) for cell in master.cells[slot:] if cell.is_test), None)
    given = {n for cell in master.cells[:slot] for n in defined_names(cell.source)}
    return frozenset(re.findall(r"\w+", test.source)) - given if test else frozenset()


def _looks_like_code(cell: Cell) -> bool:
    tree = parse(without_fences(cell.source))
    kinds = (ast.FunctionDef, ast.Assign, ast.Call, ast.ClassDef, ast.Import)
    return tree is not None and any(isinstance(node, kinds) for node in ast.walk(tree))


def without_fences(source: str) -> str:
    return re.sub(r"(?m)^```\w* *$\n?", "", source)
