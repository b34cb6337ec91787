"""One submission, from its files to its marks: recognise, restore, run, score and review."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath, PureWindowsPath

from ..course.assignment import Assignment, Master
from ..course.folder import Course
from ..errors import Held
from ..kernel.inside.probe.messages import Lack
from ..kernel.kernels import Kernels
from ..kernel.runner import NotebookRunner
from ..restore import Restored
from .execution import (
    NotebookRun,
    Solution,
    released_notebooks,
    run_notebook,
    steps_of,
    with_inline_plots,
)
from .marks import GradedNotebook, not_handed_in, score
from .recognise import Match, Recogniser
from .review import History, is_the_machines, review
from .submission import Submission, SubmittedNotebook, find_notebooks
from .workspace import working_files

_MOST_CANDIDATES = 5
_QUOTED = re.compile(r"""(?<=['"])[^'"\n]{1,260}(?=['"])""")
_OWN_FOLDER = re.compile(r"/(?:Users|home|content|Volumes|mnt|kaggle)\b|[A-Za-z]:[/\\]|~(?:/|$)")

Candidate = tuple[SubmittedNotebook, Restored]  # a notebook that could be the one to mark


class Grader:
    """Safe to share between threads. It writes nothing outside each kernel's scratch folder."""

    def __init__(self, assignment: Assignment, kernels: Kernels, course: Course | None) -> None:
        self._assignment, self._kernels = assignment, kernels
        self._recogniser = Recogniser(assignment, course)
        self._solution = Solution(assignment, kernels)
        self._released = released_notebooks(assignment)

    def grade(self, submission: Submission, history: History) -> list[GradedNotebook]:
        """Raises Held where no fair mark can be given."""
        notebooks = self.run_tests(submission)
        review(self._assignment, notebooks, self._solution, history)
        return notebooks

    def run_tests(self, submission: Submission) -> list[GradedNotebook]:
        """The marks as the tests give them, before any review."""
        found, unreadable = find_notebooks(submission)
        candidates = self._sort_by_master(found, unreadable, submission)
        runner, earlier_files = NotebookRunner(self._kernels), dict(self._released)
        notebooks = []
        for master in self._assignment.masters:
            graded = not_handed_in(master)
            if candidates[master.name]:
                graded = self._best_of(master, candidates[master.name], runner, earlier_files)
            if graded.run:
                earlier_files |= graded.run.files_written
            notebooks.append(graded)
        first = notebooks[0]
        first.repairs += [f"Did not follow the link {link}." for link in submission.links[:5]]
        first.warnings += [f"Ignored {path}: {why}." for path, why in unreadable.items()][:5]
        return notebooks

    def _sort_by_master(
        self, found: list[SubmittedNotebook], unreadable: dict[str, str], submission: Submission
    ) -> dict[str, list[Candidate]]:
        """Raises Held where a file that we cannot use may be the notebook that was meant."""
        candidates: dict[str, list[Candidate]] = defaultdict(list)
        strangers = {}
        for notebook in found:
            match = self._recogniser.recognise(notebook.cells, notebook.path)
            if isinstance(match, Match):
                candidates[match.master.name].append((notebook, match.restored))
            else:
                strangers[notebook.path] = match.looks_like

        for master in self._assignment.masters:
            expected, paths = f"{master.name}.ipynb", [n.path for n, _ in candidates[master.name]]
            ask = f"Ask the student for {expected}."
            for path, reason in unreadable.items():
                could_be_it = not paths or path.lower().endswith((".ipynb", ".zip"))
                if could_be_it and expected not in paths:
                    raise Held(
                        f"{path} cannot be read: {reason}.", "Ask the student to send it again."
                    )
            if strangers and not paths:
                path, other = next(iter(strangers.items()))
                name = "Its notebook" if path == expected else path
                clue = f", and looks like {other}" if other else ""
                raise Held(f"{name} is not this assignment{clue}.", ask)
            if not found:
                names = ", ".join(list(submission.files)[:5]) or "nothing"
                raise Held(f"It has no notebook, only {names}.", ask)
        return candidates

    def _best_of(
        self,
        master: Master,
        candidates: list[Candidate],
        runner: NotebookRunner,
        earlier_files: dict[str, bytes],
    ) -> GradedNotebook:
        expected = f"{master.name}.ipynb"
        candidates = sorted(candidates, key=lambda each: (each[0].path != expected, each[0].path))
        paths = [notebook.path for notebook, _ in candidates]
        distinct: dict[object, Candidate] = {}
        for candidate in candidates:
            distinct.setdefault(candidate[1].work, candidate)
        undecided = Held(
            f"Several notebooks could be {expected}, and they differ: {', '.join(paths)}.",
            "Move out all but the one to mark, and grade again.",
        )
        if len(distinct) > _MOST_CANDIDATES:
            raise undecided

        first, *others = (self._run(master, c, runner, earlier_files) for c in distinct.values())
        for other in others:
            if _would_gain(first, other) or (paths[0] != expected and _would_gain(other, first)):
                raise undecided
        if paths != [expected]:
            rest = f", and not {', '.join(paths[1:])}" if paths[1:] else f" as {expected}"
            first.repairs.insert(0, f"Graded {paths[0]}{rest}.")
        return first

    def _run(
        self,
        master: Master,
        candidate: Candidate,
        runner: NotebookRunner,
        earlier_files: dict[str, bytes],
    ) -> GradedNotebook:
        (notebook, restored), assignment = candidate, self._assignment
        code = "\n".join(source for source, _ in restored.steps.values())
        libraries = self._kernels.installed_modules
        files, repairs = working_files(assignment.support, notebook.neighbours, libraries, code)

        def attempt(as_on_a_laptop: bool) -> NotebookRun:
            steps = steps_of(master, restored, assignment.hidden_files, as_on_a_laptop)
            return run_notebook(runner, assignment, master, restored, files | earlier_files, steps)

        run = attempt(as_on_a_laptop=False)
        graded = score(run)
        if master.is_python and _may_need_their_laptop(run, graded, files):
            second = attempt(as_on_a_laptop=True)
            if not _would_gain(score(second), graded):  # a repair must never cost a mark
                run, graded = second, score(second)
        graded.files = files
        graded.saved_errors = {error for cell in notebook.cells for error in cell.saved_errors}
        graded.repairs = [*restored.notes, *repairs, *_repairs_in(run)]
        return graded


def _may_need_their_laptop(
    run: NotebookRun, graded: GradedNotebook, files: Collection[str]
) -> bool:
    errors = [error for error in run.failures if error.student_line or graded.lost]
    if any(is_the_machines(error) and error.lack != Lack.NETWORK for error in errors):
        return True
    # Code that looks before it opens, or catches the error, fails with no sign of why.
    code = "\n".join(source for source, role in run.notebook.steps.values() if role == "student")
    names = {PurePosixPath(name).name.casefold() for name in files}
    return bool(graded.lost) and any(
        _OWN_FOLDER.match(text)
        or (text not in files and PureWindowsPath(text).name.casefold() in names)
        for text in _QUOTED.findall(code)
    )


def _would_gain(chosen: GradedNotebook, other: GradedNotebook) -> bool:
    """Whether `other` does better on a test, or has a different answer for a person to mark."""
    for name, mark in other.marks.items():
        mine = chosen.marks[name]
        if mark.score is None:
            if mark.answer_digest != mine.answer_digest:
                return True
        elif mine.score is not None and mark.score > mine.score:
            return True
    return False


def _repairs_in(run: NotebookRun) -> list[str]:
    """What was done as it ran. A hidden test's own cell gives nothing away."""
    repairs = []
    for index, ran in run.cells.items():
        placed = run.notebook.cells[index]
        name = placed.cell.grade_id or f"cell {index + 1}"
        if ran.stop and ran.error:
            repairs.append(f"Went on after {name}. {ran.error.message}")
        if placed.role != "student":
            continue
        if with_inline_plots(placed.cell.source) != placed.cell.source:
            repairs.append("Drew the plots in the notebook, and not in a window or a widget.")
        if ran.report.imitated_colab:
            repairs.append("Gave Colab's upload and Drive the assignment's own files.")
        for theirs, ours in ran.report.redirected.items():
            place = "the assignment's folder" if ours == "." else ours
            repairs.append(f"Used {place} in place of {theirs}.")
        for error in filter(is_the_machines, ran.report.skipped):
            repairs.append(f"Went on past a line that cannot run here ({str(error)[:200]}).")
    return list(dict.fromkeys(repairs))
