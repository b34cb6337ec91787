"""One submission, from its files to its marks: intake, restore, execute, score."""

import threading
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from .course.assignment import Assignment, Master, answers_in
from .errors import Held
from .execute.kernels import Kernels
from .execute.outputs import CellRun
from .execute.run import NotebookRunner
from .intake.find import Found, find_notebooks
from .intake.folder import Submission
from .intake.workspace import working_files
from .restore import Restored, restore, with_answers
from .score.blame import assign_blame
from .score.marks import Marks, nothing_handed_in, score
from .score.tampering import tampering_notes

_MOST_RIVALS = 5


@dataclass
class GradedNotebook:
    master: Master
    marks: Marks
    restored: Restored | None = None  # None where the notebook was not handed in
    runs: dict[int, CellRun] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)  # told to the student too
    warnings: list[str] = field(default_factory=list)  # for the instructor alone


class Grader:
    """Safe to share between threads. It writes nothing outside each kernel's scratch folder."""

    def __init__(self, assignment: Assignment, kernels: Kernels) -> None:
        self.assignment, self._kernels = assignment, kernels
        self._solution_runs: dict[str, list[CellRun]] = {}
        self._lock = threading.Lock()

    def grade(self, submission: Submission) -> list[GradedNotebook]:
        """Raises Held where no fair mark can be given."""
        found, unreadable = find_notebooks(submission)
        candidates = self._sort_by_master(found)
        placed = {f.path for rivals in candidates.values() for f, _ in rivals}
        strangers = [notebook.path for notebook in found if notebook.path not in placed]
        runner, graded = NotebookRunner(self._kernels), []
        for master in self.assignment.masters:
            rivals, expected = candidates[master.name], f"{master.name}.ipynb"
            has_own_name = any(notebook.path == expected for notebook, _ in rivals)
            doubtful = {
                path: reason
                for path, reason in unreadable.items()
                if not has_own_name and (not rivals or path.lower().endswith((".ipynb", ".zip")))
            }
            if doubtful:
                path, reason = next(iter(doubtful.items()))
                raise Held(f"{path} cannot be read: {reason}. Ask the student to send it again.")
            if rivals:
                graded.append(self._best_of(master, rivals, runner))
            elif strangers:
                raise Held(
                    f"{strangers[0]} is not this assignment. Ask the student for {expected}."
                )
            elif placed:
                repairs = [f"{expected} was not handed in, so it earned 0."]
                graded.append(GradedNotebook(master, nothing_handed_in(master), repairs=repairs))
            else:
                names = ", ".join(list(submission.files)[:5]) or "nothing"
                raise Held(f"It has no notebook, only {names}. Ask the student for {expected}.")
        graded[0].repairs += [f"Did not follow the link {link}." for link in submission.links[:5]]
        graded[0].warnings += [f"Ignored {path}: {why}." for path, why in unreadable.items()][:5]
        return graded

    def _sort_by_master(self, found: list[Found]) -> dict[str, list[tuple[Found, Restored]]]:
        masters = self.assignment.masters
        candidates: dict[str, list[tuple[Found, Restored]]] = {m.name: [] for m in masters}
        for notebook in found:
            versions = [(master, restore(master, notebook.cells)) for master in masters]
            stem = PurePosixPath(notebook.path).name.lower().partition(".ipynb")[0]
            # A notebook's name settles it, unless its contents plainly say otherwise.
            master, restored = max(
                versions, key=lambda v: v[1].resemblance * (1.5 if v[0].name.lower() == stem else 1)
            )
            if restored.resemblance:
                candidates[master.name].append((notebook, restored))
        return candidates

    def _best_of(
        self, master: Master, rivals: list[tuple[Found, Restored]], runner: NotebookRunner
    ) -> GradedNotebook:
        expected = f"{master.name}.ipynb"
        rivals = sorted(rivals, key=lambda rival: (rival[0].path != expected, rival[0].path))
        distinct: dict[object, tuple[Found, Restored]] = {}
        for rival in rivals:
            distinct.setdefault(rival[1].work, rival)
        paths = [notebook.path for notebook, _ in rivals]
        undecided = Held(
            f"Several notebooks could be {expected}, and they differ: {', '.join(paths)}. "
            "Leave only the one to mark, and grade again."
        )
        if len(distinct) > _MOST_RIVALS:
            raise undecided
        first, *others = (self._grade(master, *rival, runner) for rival in distinct.values())
        for other in others:
            if _would_gain(first.marks, other.marks):
                raise undecided
            if paths[0] != expected and _would_gain(other.marks, first.marks):
                raise undecided
        if paths != [expected]:
            rest = f", and not {', '.join(paths[1:])}" if paths[1:] else f" as {expected}"
            first.repairs.insert(0, f"Graded {paths[0]}{rest}.")
        return first

    def _grade(
        self, master: Master, notebook: Found, restored: Restored, runner: NotebookRunner
    ) -> GradedNotebook:
        libraries = self._kernels.installed_modules
        files, repairs = working_files(self.assignment.support, notebook.neighbours, libraries)
        runs = runner.run(restored.steps, master.kernelspec, files)
        marks = score(master, restored, runs)
        assign_blame(master, list(runs.values()), marks, lambda: self._run_solution(master))
        warnings = marks.notes + tampering_notes(restored)
        repairs = [*restored.notes, *repairs]
        for index, run in runs.items():
            if run.accident:
                name = restored.cells[index].cell.grade_id or f"cell {index + 1}"
                repairs.append(f"Went on after {name}. {run.outputs[-1]['evalue']}")
        return GradedNotebook(master, marks, restored, runs, files, repairs, warnings)

    def _run_solution(self, master: Master) -> list[CellRun]:
        with self._lock:
            if master.name not in self._solution_runs:
                solution, files = self.assignment.solution(master), self.assignment.solution_files
                steps = with_answers(master, answers_in(solution)).steps if solution else {}
                runs = NotebookRunner(self._kernels).run(steps, master.kernelspec, files)
                self._solution_runs[master.name] = list(runs.values())
        return self._solution_runs[master.name]


def _would_gain(chosen: Marks, other: Marks) -> bool:
    """Whether `other` does better on a test, or has a different answer for a person to mark."""
    for name, mark in other.by_id.items():
        mine = chosen.by_id[name]
        if mark.score is None:
            if mark.work != mine.work:
                return True
        elif mine.score is not None and mark.score > mine.score:
            return True
    return False
