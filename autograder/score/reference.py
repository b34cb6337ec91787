"""The instructor's solution as this machine runs it, which tells our failures from a student's."""

import threading

from ..course.assignment import Assignment, Master, answers_in
from ..errors import Held
from ..execute.kernels import Kernels
from ..execute.run import NotebookRunner
from ..execute.turns import Turn, released_notebooks, take_turn
from ..restore import with_answers


class Reference:
    """Each notebook runs once, when first asked for. Safe to share between threads."""

    def __init__(self, assignment: Assignment, kernels: Kernels) -> None:
        self._assignment, self._kernels = assignment, kernels
        self._turns: dict[str, Turn | Held] = {}
        self._lock = threading.RLock()

    def files(self, master: Master) -> dict[str, bytes]:
        """What the solution of this notebook runs beside."""
        masters = self._assignment.masters
        files = self._assignment.solution_files | released_notebooks(self._assignment)
        for earlier in masters[: masters.index(master)]:
            files |= self.turn(earlier).left
        return files

    def turn(self, master: Master) -> Turn:
        with self._lock:
            if master.name not in self._turns:
                try:
                    self._turns[master.name] = self._run(master)
                except Held as reason:
                    self._turns[master.name] = reason
        if isinstance(turn := self._turns[master.name], Held):
            raise Held(f"Your own solution could not be run for comparison. {turn}")
        return turn

    def _run(self, master: Master) -> Turn:
        if not (solution := self._assignment.solution(master)):
            return Turn({}, {}, {})
        runner, notebook = NotebookRunner(self._kernels), with_answers(master, answers_in(solution))
        return take_turn(runner, self._assignment, master, notebook, self.files(master))
