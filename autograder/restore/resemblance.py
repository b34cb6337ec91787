"""Whether a notebook is this assignment at all."""

from ..cells import Cell
from ..course.assignment import Master
from .pieces import Piece, defined_names, share_from


def resemblance(master: Master, pieces: list[Piece]) -> float:
    """The share of the instructor's cells that is here, not counting a shared id alone."""
    known = {
        piece.slot
        for piece in pieces
        if piece.slot is not None
        and not piece.is_guess
        and (
            master.cells[piece.slot].is_answer
            or share_from(master.cells[piece.slot], piece.cell) > 0.6
        )
    }
    named = [piece.cell.grade_id for piece in pieces if piece.cell.is_answer or piece.cell.is_test]
    foreign = len(set(named) - set(master.by_grade_id) - {""})
    substantial = [s for s in known if master.cells[s].is_answer or master.cells[s].points]
    has_questions = any(cell.is_answer or cell.points for cell in master.cells)
    if foreign > 2 * len(substantial) or (has_questions and not substantial and len(known) < 3):
        return 0
    if _is_a_namesake(master, pieces, known):
        return 0
    # Two weeks' notebooks can differ by only a few words.
    intact = {
        p.slot for p in pieces if p.slot in known and _is_intact(master.cells[p.slot], p.cell)
    }
    share = len(intact) + 0.9 * len(known - intact)
    return share / (len(master.cells) + foreign) if master.cells else 0


def _is_intact(original: Cell, cell: Cell) -> bool:
    return original.is_answer or original.lines == cell.lines


def _is_a_namesake(master: Master, pieces: list[Piece], known: set[int]) -> bool:
    """Another week's notebook can share every label, but not its prompts, tests and names."""
    prompts = {s for s, c in enumerate(master.cells) if c.kind != "code" and not c.is_answer}
    has_own_prompts = sum(piece.cell.kind != "code" for piece in pieces) >= len(prompts) >= 2
    pairs = [(master.cells[p.slot], p.cell) for p in pieces if p.slot in known]
    shares_code = any(
        original.is_test
        or (original.is_answer and defined_names(original.source) & defined_names(cell.source))
        for original, cell in pairs
    )
    return has_own_prompts and not shares_code and 2 * len(prompts & known) < len(prompts)
