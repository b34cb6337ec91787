"""Undoes merged cells, and cells split in the middle of a statement."""

from dataclasses import replace

from ..cells import Cell, parse
from ..course.assignment import Master
from .pieces import Piece, defined_names, title

_MOST_FRAGMENTS = 12


def recut(master: Master, pieces: list[Piece], notes: list[str]) -> list[Piece]:
    if master.is_python:
        pieces = _rejoin(master, pieces, notes)
    return _separate(master, pieces, notes)


def _rejoin(master: Master, pieces: list[Piece], notes: list[str]) -> list[Piece]:
    joined, start = [], 0
    while start < len(pieces):
        whole, end = pieces[start], start + 1
        slot, source = whole.slot, whole.cell.source
        for stop in range(start + 1, min(start + _MOST_FRAGMENTS, len(pieces))):
            piece = pieces[stop]
            if slot is not None and piece.slot not in (None, slot):
                break
            slot = piece.slot if slot is None else slot
            if {whole.cell.kind, piece.cell.kind} != {"code"} or not piece.cell.lines:
                break
            if parse(piece.cell.source) and parse(source):
                break
            source += "\n" + piece.cell.source
            if parse(source):
                whole, end = Piece(replace(whole.cell, source=source), slot), stop + 1
        if end > start + 1:
            name = "a cell" if whole.slot is None else title(master.cells[whole.slot])
            notes.append(f"Joined the parts of {name}, which was split.")
        joined.append(whole)
        start = end
    return joined


def _separate(master: Master, pieces: list[Piece], notes: list[str]) -> list[Piece]:
    intact = {piece.cell.lines for piece in pieces}
    labelled = {piece.slot for piece in pieces}
    lost = {
        slot: cell
        for slot, cell in enumerate(master.cells)
        if cell.lines and not cell.is_answer and cell.lines not in intact
    }
    originals = {cell.lines for cell in master.cells} if lost else set()
    separated = []
    for piece in pieces:
        sought = {s: c for s, c in lost.items() if s == piece.slot or s not in labelled}
        parts = _cut(piece, sought) if piece.cell.lines not in originals else []
        if len(parts) < 2:
            separated.append(piece)
            continue
        host = None if piece.slot is None else master.cells[piece.slot]
        if host and piece.slot is not None and host.is_locked and host.kind == "code":
            has_swallowed = not {piece.slot - 1, piece.slot + 1} <= labelled | {
                -1,
                len(master.cells),
            }
            if not has_swallowed and not _only_adds_names(parts, pieces, piece):
                separated.append(piece)  # an edited test, which counts for nothing
                continue
        names = [part.cell.grade_id for part in parts if part.cell.grade_id]
        if host and piece.slot is not None and all(part.slot != piece.slot for part in parts):
            _label_remainder(parts, piece.slot)
        for part in parts:
            lost.pop(-1 if part.slot is None else part.slot, None)
        if names:
            notes.append(f"Separated {' and '.join(names)} from a merged cell.")
        separated += parts
    return separated


def _cut(piece: Piece, sought: dict[int, Cell]) -> list[Piece]:
    """Cut each sought cell's text out of the piece, leaving the rest around it."""
    if not sought:
        return []
    lines = piece.cell.source.split("\n")
    numbers = [number for number, line in enumerate(lines) if line.strip()]
    text, parts, done, at = piece.cell.lines, [], 0, 0
    waiting = sorted(sought.items(), key=lambda item: -len(item[1].lines))

    def keep(stop: int) -> None:
        if rest := "\n".join(lines[done:stop]).strip("\n").rstrip():
            parts.append(Piece(Cell(piece.cell.kind, rest, attachments=piece.cell.attachments)))

    while at < len(text) and waiting:
        for slot, cell in waiting:
            if text[at] == cell.lines[0] and text[at : at + len(cell.lines)] == cell.lines:
                keep(numbers[at])
                parts.append(Piece(cell, slot))
                waiting.remove((slot, cell))
                at += len(cell.lines) - 1
                done = numbers[at] + 1
                break
        at += 1
    keep(len(lines))
    return parts


def _only_adds_names(parts: list[Piece], pieces: list[Piece], host: Piece) -> bool:
    """A helper merged into a test defines something new. A cheat redefines the answer."""
    added = {name for p in parts if p.slot is None for name in defined_names(p.cell.source)}
    others = (p.cell.source for p in pieces[: pieces.index(host)] if p.slot is not None)
    return bool(added) and not any(added & defined_names(source) for source in others)


def _label_remainder(parts: list[Piece], slot: int) -> None:
    """Give the merged cell's own slot to the part that lies where that slot does."""
    position = max(
        (i + 1 for i, p in enumerate(parts) if p.slot is not None and p.slot < slot), default=0
    )
    if position < len(parts) and parts[position].slot is None:
        parts[position].slot = slot
