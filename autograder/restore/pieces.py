"""A student's cell on its way to a place in the instructor's notebook."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ..cells import Cell

# By pattern and not by parsing: the code may be broken, or in another language.
_DEFINITION = re.compile(
    r"^(?:(?:async )?def|class|function) +(\w+)|^([\w, ]+?) *(?::[^=\n]+)?(?:=(?!=)|<-)", re.M
)


@dataclass(eq=False)
class Piece:
    cell: Cell
    slot: int | None = None  # the index of the instructor's cell that it stands for
    is_guess: bool = False  # placed by position alone
    was_cut_out: bool = False  # of a longer cell


def title(cell: Cell) -> str:
    return cell.grade_id or "a given cell"


@lru_cache(maxsize=2048)
def defined_names(source: str) -> frozenset[str]:
    short_lines = "\n".join(line[:200] for line in source.split("\n"))
    matches = _DEFINITION.findall(short_lines)
    return frozenset(name for match in matches for name in re.findall(r"\w+", " ".join(match)))


def share_from(original: Cell, cell: Cell) -> float:
    """How much of `cell` is `original`'s text: by lines for code, and by words for prose."""
    if original.kind == "code":
        known, parts = set(original.lines), list(cell.lines)
    else:
        known, parts = set(original.source.split()), cell.source.split()
    return sum(part in known for part in parts) / len(parts) if parts else 0.0


def in_order(cells: tuple[Cell, ...], pieces: list[Piece]) -> set[Piece]:
    """The heaviest run of pieces whose slots increase. The others have been moved or copied."""
    best: dict[int, tuple[float, Piece]] = {}
    previous: dict[Piece, Piece | None] = {}
    top: tuple[float, Piece | None] = (0, None)
    highest = -1
    for piece in pieces:
        if (slot := piece.slot) is None:
            continue
        earlier = [top] if slot > highest else [v for s, v in best.items() if s < slot]
        weight, previous[piece] = max(earlier, key=lambda v: v[0], default=(0, None))
        weight += 1.5 if cells[slot].is_answer else 1  # of two swapped cells, the answer stays put
        if weight > best.get(slot, (0, None))[0]:
            best[slot] = weight, piece
        top = max(top, (weight, piece), key=lambda v: v[0])
        highest = max(highest, slot)
    chain, last = set(), top[1]
    while last:
        chain.add(last)
        last = previous[last]
    return chain
