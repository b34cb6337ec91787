"""Rebuilds a submission from the instructor's notebook and the student's work.

Three pure steps: `recut` undoes splits and merges, `identify` says which of the instructor's
cells each piece stands for, and `arrange` puts them in the instructor's order.
"""

from ..cells import Cell
from ..course.assignment import Master
from .arrange import Placed, Restored, arrange, with_answers
from .identify import identify, label_by_metadata
from .recut import recut

__all__ = ["Placed", "Restored", "restore", "with_answers"]


def restore(master: Master, submitted: list[Cell]) -> Restored:
    notes: list[str] = []
    pieces = recut(master, label_by_metadata(master, submitted), notes)
    identify(master, pieces, notes)
    return arrange(master, pieces, notes)
