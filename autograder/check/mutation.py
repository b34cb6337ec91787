"""Grades each mutant of a notebook's solutions, and keeps those that earn full marks."""

import ast
import difflib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from ..cells import Cell, parse
from ..kernel.kernels import Kernels
from ..release.markers import Markers
from .mutants import Mutant, mutants
from .shortcuts import ShortRun, through_its_own_tests
from .trial import Trial, Unscorable


@dataclass(frozen=True)
class Target:
    trial: Trial
    cell: Cell  # an answer cell, with its solution
    short_run: ShortRun

    @property
    def question(self) -> str:
        own = self.trial.tests_of(self.cell)
        return next((t.grade_id for t in self.trial.tests if t.grade_id in own), self.cell.grade_id)

    def survives(self, mutant: Mutant) -> bool:
        """Most mutants fail the short run. The rest are graded in full."""
        answers = self.trial.solution | {self.cell.grade_id: mutant.source}
        try:
            if self.short_run and self.trial.run(answers, False, only=self.short_run).lost:
                return False
            return not self.trial.run(answers).lost
        except Unscorable:
            return False

    def diff(self, mutant: Mutant) -> list[str]:
        before, after = self.cell.source.split("\n"), mutant.source.split("\n")
        return list(difflib.unified_diff(before, after, n=1, lineterm=""))[3:]


def answers_to_mutate(trial: Trial) -> list[Cell]:
    """Code that a test marks. What a person marks, or nothing does, has no tests to try."""
    last = max(
        (i for i, cell in enumerate(trial.source) if cell.is_test and cell.points), default=0
    )
    cells = trial.source[:last] if trial.master.is_python else []
    return [cell for cell in cells if cell.is_answer and cell.kind == "code" and not cell.is_graded]


def mutants_of(target: Target, markers: Markers) -> list[Mutant]:
    cell = target.cell
    lines = markers.inside(cell) or range(cell.source.count("\n") + 1)
    trees = filter(None, (parse(c.source) for c in target.trial.source if c.kind == "code"))
    imports = (n for t in trees for n in ast.walk(t) if isinstance(n, ast.Import | ast.ImportFrom))
    modules = {(a.asname or a.name).partition(".")[0] for node in imports for a in node.names}
    return mutants(cell.source, lines, modules)


def target_for(trial: Trial, answer: Cell) -> Target:
    return Target(trial, answer, through_its_own_tests(trial, answer))


@contextmanager
def short_timeouts(kernels: Kernels, trial: Trial) -> Iterator[None]:
    """Stop any one cell that takes over twice as long as the whole solution."""
    policy, start = kernels.policy, time.monotonic()
    trial.run(trial.solution)
    seconds = min(policy.limits.cell_seconds, 1 + 2 * (time.monotonic() - start))
    limits = replace(policy.limits, cell_seconds=seconds, search_seconds=0)
    kernels.policy = replace(policy, limits=limits)
    try:
        yield
    finally:
        kernels.policy = policy
