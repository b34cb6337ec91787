"""Which cells must run to judge a change to one answer.

What comes before the answer cannot be changed by it, so earlier tests, and given cells that only
put earlier answers to work, are left out. No short run is trusted until the solution has passed it.
"""

import ast
from collections.abc import Iterable

from ..cells import Cell, parse
from ..restore.pieces import defined_names
from .trial import Trial

ShortRun = frozenset[int] | None  # cells, by index; None where the whole notebook is needed


def through_every_later_test(trial: Trial, answer: Cell) -> ShortRun:
    ids = [cell.grade_id for cell in trial.master.cells]
    return _passing(trial, ids.index(answer.grade_id), len(ids))


def through_its_own_tests(trial: Trial, answer: Cell) -> ShortRun:
    ids = [cell.grade_id for cell in trial.master.cells]
    own = sorted(map(ids.index, trial.tests_of(answer)))
    return _passing(trial, own[0], own[-1] + 1) if own else None


def _passing(trial: Trial, start: int, stop: int) -> ShortRun:
    cells = trial.master.cells
    answered = {name for source in trial.solution.values() for name in defined_names(source)}
    needed = [i for i in range(start) if not _is_spare(cells[i], answered)]
    for run in dict.fromkeys((frozenset([*needed, *range(start, stop)]), frozenset(range(stop)))):
        if not trial.run(trial.solution, pictures=False, only=run).lost:
            return run
    return None


def _is_spare(cell: Cell, answered: set[str]) -> bool:
    if cell.is_test:
        return bool(cell.points)  # one worth nothing may set the others up
    is_given = cell.kind == "code" and not cell.is_answer
    return is_given and not answered.isdisjoint(_names(cell))


def _names(cell: Cell) -> Iterable[str]:
    tree = parse(cell.source)
    return (node.id for node in ast.walk(tree) if isinstance(node, ast.Name)) if tree else ()
