"""Which cells must run to judge a change to one answer.

Tests and given cells that the change cannot reach are left out. No short run is trusted until the
solution has passed it, and none is the only evidence of a fault.
"""

import re

from ..cells import Cell, parse
from ..kernel.inside.probe.syntax import bound_names, read_names
from .trial import Trial

ShortRun = frozenset[int] | None  # cells, by index; None where the whole notebook is needed


def through_later_tests(trial: Trial, answer: Cell, versions: list[str]) -> ShortRun:
    """The answer's own tests, and each later one that uses what any version of it defines."""
    start = _index(trial, answer.grade_id)
    changed = set().union(*map(_defines, [trial.solution[answer.grade_id], *versions]))
    reached = {start, *(_index(trial, test) for test in trial.tests_of(answer))}
    for index, cell in list(enumerate(trial.master.cells))[start + 1 :]:
        source = _source(trial, cell)
        if cell.kind == "code" and changed & _uses(source):
            changed |= set() if cell.is_test else _defines(source)
            reached |= {index} if cell.is_test or _defines(source) else set()
    last_test = max(
        index for index in reached if index == start or trial.master.cells[index].is_test
    )
    everything = range(len(trial.master.cells))
    return _passing(trial, {index for index in reached if index <= last_test}, everything)


def through_its_own_tests(trial: Trial, answer: Cell) -> ShortRun:
    own = sorted(_index(trial, test) for test in trial.tests_of(answer))
    return _passing(trial, set(range(own[0], own[-1] + 1)), range(own[-1] + 1)) if own else None


def _passing(trial: Trial, wanted: set[int], fallback: range) -> ShortRun:
    cells = trial.master.cells[: max(wanted) + 1]
    answered = set().union(*map(_defines, trial.solution.values()))
    needed = {index for index, cell in enumerate(cells) if not _is_spare(cell, answered)}
    for run in dict.fromkeys((frozenset(needed | wanted), frozenset(fallback))):
        if not trial.run(trial.solution, pictures=False, only=run).lost:
            return run
    return None


def _is_spare(cell: Cell, answered: set[str]) -> bool:
    if cell.is_test:
        return bool(cell.points)  # one worth nothing may set the others up
    is_given = cell.kind == "code" and not cell.is_answer
    return is_given and bool(answered & _uses(cell.source))


def _index(trial: Trial, grade_id: str) -> int:
    return [cell.grade_id for cell in trial.master.cells].index(grade_id)


def _source(trial: Trial, cell: Cell) -> str:
    return trial.solution.get(cell.grade_id) or trial.master.in_full(cell).source


def _defines(source: str) -> set[str]:
    tree = parse(source)
    return bound_names(tree.body) if tree else set(re.findall(r"\w+", source))


def _uses(source: str) -> set[str]:
    """A test may also look an answer up by its name, in quotes."""
    tree = parse(source)
    quoted = set(re.findall(r"""['"](\w+)['"]""", source))
    return quoted | read_names(tree) if tree else set(re.findall(r"\w+", source))
