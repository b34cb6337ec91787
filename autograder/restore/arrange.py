"""Puts identified pieces in the instructor's order, with the instructor's own tests."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ..cells import Cell
from ..course.assignment import Master
from .identify import without_fences
from .pieces import Piece, in_order, title
from .resemblance import resemblance


@dataclass(frozen=True)
class Placed:
    cell: Cell
    role: str  # "student", "given" or "test"


@dataclass(frozen=True)
class Restored:
    cells: tuple[Placed, ...]
    notes: tuple[str, ...]
    resemblance: float  # 0 where the notebook is not this assignment at all

    @property
    def work(self) -> tuple[tuple[str, ...], ...]:
        return tuple(placed.cell.lines for placed in self.cells if placed.role == "student")

    @property
    def steps(self) -> dict[int, tuple[str, str]]:
        """The source and role of each cell that runs, by its index."""
        return {
            index: (placed.cell.source, placed.role)
            for index, placed in enumerate(self.cells)
            if placed.cell.kind == "code" and placed.cell.lines
            if placed.role == "test" or "skip-execution" not in placed.cell.tags  # the instructor's
        }


def with_answers(master: Master, answers: dict[str, str]) -> Restored:
    """The undamaged notebook. Answer cells that are not in `answers` stay as released."""
    cells = (
        Placed(replace(cell, source=answers.get(cell.grade_id, cell.source)), "student")
        if cell.is_answer
        else _instructors(master, cell)
        for cell in master.cells
    )
    return Restored(tuple(cells), (), 1)


def arrange(master: Master, pieces: list[Piece], notes: list[str]) -> Restored:
    likeness = resemblance(master, pieces)
    pieces = _without_leftovers(master, pieces)
    anchors = in_order(master.cells, pieces)
    filled = {piece.slot: piece for piece in anchors}
    moved = []
    for piece in pieces:
        if piece.slot is not None and piece.slot not in filled:
            filled[piece.slot] = piece
            moved.append(piece.slot)
    extras = _place_extras(master, pieces, anchors, filled, notes)
    cells = [Placed(cell, "student") for cell in extras[-1]]
    for slot, original in enumerate(master.cells):
        cells += _fill(master, original, filled[slot].cell if slot in filled else None, notes)
        cells += [Placed(cell, "student") for cell in extras[slot]]
    _note("Put {} back in order.", [master.cells[slot] for slot in moved], notes)
    lost = [cell for slot, cell in enumerate(master.cells) if slot not in filled and cell.lines]
    _note("Put back {}, which had been deleted.", [c for c in lost if not c.is_answer], notes)
    _note(
        "Found no cell for {}, so left it empty.",
        [c for c in lost if c.is_answer],
        notes,
    )
    return Restored(tuple(cells), tuple(dict.fromkeys(notes)), likeness)


def _note(template: str, cells: list[Cell], notes: list[str]) -> None:
    names = list(dict.fromkeys(title(c) for c in cells if c.kind == "code" or c.is_answer))
    if names:
        notes.append(
            template.format(", ".join(names) if len(names) <= 4 else f"{len(names)} cells")
        )


def _without_leftovers(master: Master, pieces: list[Piece]) -> list[Piece]:
    """Drop what is not work: spare stubs, withdrawn tests, and stray parts of locked cells."""
    answered = {
        p.slot for p in pieces if p.slot is not None and _is_work(master.cells[p.slot], p.cell)
    }
    kept: list[Piece] = []
    for piece in pieces:
        original = None if piece.slot is None else master.cells[piece.slot]
        last = master.cells[kept[-1].slot] if kept and kept[-1].slot is not None else None
        if original and original.is_answer:
            if piece.slot in answered and not _is_work(original, piece.cell):
                if piece.cell.lines in ((), original.lines):
                    continue
                piece = Piece(piece.cell)  # an old attempt, set aside as markdown
        elif last and last.is_locked and original in (None, last) and piece.cell.kind == last.kind:
            is_part = kept[-1].cell.lines != last.lines or piece.cell.lines == last.lines
            if is_part and set(piece.cell.lines) <= set(last.lines):
                continue
        if not original and piece.cell.is_test and piece.cell.grade_id not in master.by_grade_id:
            continue
        kept.append(piece)
    return kept


def _is_work(original: Cell, cell: Cell) -> bool:
    return cell.kind == original.kind and cell.lines not in ((), original.lines)


def _place_extras(
    master: Master,
    pieces: list[Piece],
    anchors: set[Piece],
    filled: dict[int | None, Piece],
    notes: list[str],
) -> dict[int, list[Cell]]:
    """The student's own cells, by the slot that they follow."""
    extras: dict[int, list[Cell]] = defaultdict(list)
    after = home = _past_lost_givens(master, -1, filled)
    run: list[Cell] = []  # the extras since the last of the instructor's cells
    for piece in pieces:
        slot = piece.slot
        if slot is not None and filled[slot] is piece:
            # Helpers go with an answer that was moved down the notebook, or it would lack them.
            is_pulled_up = piece not in anchors and master.cells[slot].is_answer and slot < after
            extras[min(home, slot - 1) if is_pulled_up else home] += run
            if piece in anchors:
                after = _past_lost_givens(master, slot, filled)
            run, home = [], slot if is_pulled_up else after
            if piece.was_cut_out and piece not in anchors and _is_given_code(master.cells[slot]):
                run.append(Cell("code", piece.cell.source))  # it may be the student's own line
        elif slot is not None and (
            master.cells[slot].is_test or not _runs_again(master.cells[slot])
        ):
            _note("Ignored a second copy of {}.", [master.cells[slot]], notes)
        elif piece.cell.lines:
            if slot is not None and master.cells[slot].is_answer:
                notes.append(f"Kept both cells for {title(master.cells[slot])}, in their order.")
            run.append(Cell(piece.cell.kind, piece.cell.source, attachments=piece.cell.attachments))
    extras[home] += run
    return extras


def _is_given_code(original: Cell) -> bool:
    return original.kind == "code" and not (original.is_answer or original.is_test)


def _runs_again(original: Cell) -> bool:
    return original.is_answer or original.kind == "code"


def _past_lost_givens(master: Master, slot: int, filled: dict[int | None, Piece]) -> int:
    """A given cell that is put back runs before the student's cells, which may need it."""
    for cell in master.cells[slot + 1 :]:
        if slot + 1 in filled or cell.is_answer or cell.is_test:
            break
        slot += 1
    return slot


def _instructors(master: Master, original: Cell) -> Placed:
    return Placed(master.in_full(original), "test" if original.is_test else "given")


def _fill(master: Master, original: Cell, cell: Cell | None, notes: list[str]) -> list[Placed]:
    given = _instructors(master, original)
    if cell is None:
        return [Placed(replace(original, source=""), "student") if original.is_answer else given]
    is_edited = cell.lines not in (original.lines, given.cell.lines)
    if cell.kind != original.kind and (original.kind == "code" or original.is_answer):
        notes.append(f"Turned {title(original)} back into a {original.kind} cell.")
        cell = replace(cell, source=without_fences(cell.source)) if cell.kind != "code" else cell
    if original.is_answer or (is_edited and original.kind == "code" and not original.is_locked):
        return [
            Placed(replace(original, source=cell.source, attachments=cell.attachments), "student")
        ]
    checksums = {cell.nbgrader.get("checksum"), original.nbgrader.get("checksum")} - {None}
    if is_edited and original.kind == "code" and len(checksums) > 1:
        notes.append(f"Used the new version of {title(original)}, changed after release.")
    elif is_edited and original.kind == "code":
        notes.append(f"Used the instructor's version of {title(original)}, which differed.")
    elif is_edited and (added := [line for line in cell.lines if line not in given.cell.lines]):
        # Students do type their answers into the prompt.
        return [given, Placed(Cell("markdown", "\n".join(added)), "student")]
    return [given]
