"""Puts an assignment through every check, using all the cores."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ..course.answers import Equivalent, read_answers, read_equivalents
from ..course.folder import ANSWERS_FILE, Course
from ..course.lessons import find_lessons
from ..errors import CannotStart, Held
from ..grade.execution import Solution
from ..kernel.capacity import default_jobs
from ..kernel.kernels import Kernels
from ..release.findings import Finding, Refused
from ..release.markers import course_markers
from ..release.scratch import ScratchCourse
from ..release.shared import lost_originals
from ..release.stale import stale_files
from . import mutation, solution
from .known import Case, find_case, one_mistake_a_question, try_case
from .nbval_run import run_nbval
from .shortcuts import through_later_tests
from .totals import stale_points, stale_total
from .trial import Trial

Result = TypeVar("Result")
Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]
Job = Callable[[], list[Finding]]

_LESSON_CELL_SECONDS = 600  # also the limit under nbval where the course sets none


@dataclass(frozen=True)
class Survivor:
    where: str
    question: str
    line: str
    diff: list[str]
    why: str  # from answers.toml, if the instructor has judged it equivalent


@dataclass
class Report:
    name: str
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    lessons: int = 0
    solutions: int = 0
    answers: int = 0
    mutants: int = 0
    survivors: list[Survivor] = field(default_factory=list)


class Checker:
    def __init__(self, course: Course, kernels: Kernels, scratch: Path, progress: Progress) -> None:
        self._course, self._kernels, self._progress = course, kernels, progress
        self._scratch = ScratchCourse(course, scratch)
        self._settings = course.settings
        self._markers = course_markers(course.config)[0]

    def lessons_by_assignment(self) -> dict[str, list[Path]]:
        """A lesson belongs to the assignment that it or its folder is named after, or to ""."""
        names, lessons = self._course.assignments(), {}
        folder = self._course.root / self._settings.lessons
        for path in find_lessons(self._course):
            parts = path.relative_to(folder).with_suffix("").parts
            lessons[path] = next((part for part in parts if part in names), "")
        return {name: [p for p in lessons if lessons[p] == name] for name in (*names, "")}

    def check_lessons(self, label: str, lessons: list[Path]) -> Report:
        report = Report(label, lessons=len(lessons))
        self._collect(report, self._lesson_jobs(lessons))
        return report

    def check(self, name: str, lessons: list[Path], mutate: bool = False) -> Report:
        report, jobs = Report(name, lessons=len(lessons)), self._lesson_jobs(lessons)
        self._kernels.warm_up(self._course.source(name))
        trials = self._build(report)
        cases, equivalents = self._read_answers(report, trials) if trials else ([], [])
        sound = []
        for trial in trials:
            report.findings += solution.repeated_cell_ids(trial)
            report.findings += stale_total(trial, sum(t.points for t in trials))
            report.findings += stale_points(trial)
            faults, more = self._try_solution(trial, [c for c in cases if c.trial is trial])
            report.findings += faults
            jobs += more
            sound += [] if faults else [trial]
        self._collect(report, jobs)
        for trial in trials if mutate else ():
            if trial in sound and trial.master.is_python:
                self._mutate(report, trial, equivalents)
            else:
                cause = "its solution fails" if trial.master.is_python else "it is not Python"
                report.notes.append(f"{trial.file} was not mutated, because {cause}.")
        return report

    def _lesson_jobs(self, lessons: list[Path]) -> list[Job]:
        show = self._course.show
        return [partial(run_nbval, p, show(p), True, _LESSON_CELL_SECONDS) for p in lessons]

    def _build(self, report: Report) -> list[Trial]:
        course, name = self._course, report.name
        try:
            assignment = self._scratch.build(name)
        except Refused as refusal:
            report.findings += refusal.findings
            report.notes.append(f"{name} cannot be built, so it was not run.")
            return []
        report.findings += lost_originals(course, name)
        if course.release(name).exists():
            report.findings += stale_files(course, name, self._scratch.release(name))
        report.solutions = len(assignment.masters)
        reference, trials = Solution(assignment, self._kernels), []
        with suppress(Held):  # the trial of the notebook that stopped will say why
            for master in assignment.masters:
                trials.append(
                    Trial(course, assignment, master, self._kernels, reference.files(master))
                )
        return trials

    def _read_answers(
        self, report: Report, trials: list[Trial]
    ) -> tuple[list[Case], list[Equivalent]]:
        source = self._course.source(report.name)
        file = self._course.show(source / ANSWERS_FILE)
        try:
            answers, equivalents = read_answers(source), read_equivalents(source)
        except CannotStart as error:
            problem = f"It cannot be read ({error.__cause__})."
            report.findings.append(Finding(file, "", problem, "Mend that."))
            return [], []
        answers += [answer for trial in trials for answer in one_mistake_a_question(trial)]
        found = [find_case(answer, trials, file) for answer in answers]
        report.findings += [item for item in found if isinstance(item, Finding)]
        cases = [c for c in found if isinstance(c, Case) and c.answer.kind != "written"]
        report.answers = len(cases)
        return cases, equivalents

    def _try_solution(self, trial: Trial, cases: list[Case]) -> tuple[list[Finding], list[Job]]:
        """What is wrong with the solution, and the checks that can now be run against it."""
        cells = {case.cell.grade_id: case.cell for case in cases}
        runs: list[Callable[[], Any]] = [partial(trial.run, trial.solution)] * 2
        for cell in cells.values():
            versions = [case.answer.text for case in cases if case.cell is cell]
            runs.append(partial(through_later_tests, trial, cell, versions))
        try:
            first, second, *found = self._run(runs, "")
        except Held as reason:
            return [_unmarkable(trial, reason)], []
        faults = solution.solution_faults(trial, first, second)
        worse = first if len(first.lost) >= len(second.lost) else second
        short = dict(zip(cells, found, strict=True))
        independent = self._settings.independent_questions
        seconds = self._kernels.policy.limits.cell_seconds
        # Here a cell also pays for its imports, and for waiting on a busy machine.
        seconds = _LESSON_CELL_SECONDS if math.isinf(seconds) else 60 + 2 * seconds
        jobs: list[Job] = [
            partial(solution.free_marks, trial),
            partial(solution.given_away, trial, self._markers),
            *(partial(try_case, c, worse, short[c.cell.grade_id], independent) for c in cases),
        ]
        if not faults:  # or these would only say the same again
            jobs[:0] = [partial(solution.under_nbval, trial, seconds)]
            jobs.append(partial(solution.students_view, trial))
        return faults, [partial(_guarded, trial, job) for job in jobs]

    def _mutate(self, report: Report, trial: Trial, equivalents: list[Equivalent]) -> None:
        reasons = {(entry.question, entry.line): entry.why for entry in equivalents}
        jobs_for_targets = [
            partial(mutation.target_for, trial, cell) for cell in mutation.answers_to_mutate(trial)
        ]
        try:
            pairs = [
                (target, mutant)
                for target in self._run(jobs_for_targets, "")
                for mutant in mutation.mutants_of(target, self._markers)
            ]
            with mutation.short_timeouts(self._kernels, trial):
                jobs = [partial(target.survives, mutant) for target, mutant in pairs]
                verdicts = self._run(jobs, f"Mutating {trial.master.name}")
        except Held as reason:
            report.findings.append(_unmarkable(trial, reason))
            return
        report.mutants += len(pairs)
        for (target, mutant), survives in zip(pairs, verdicts, strict=True):
            if survives:
                where, question = trial.finding(target.cell, "", "").where, target.question
                why = reasons.get((question, mutant.line), "")
                survivor = Survivor(where, question, mutant.line, target.diff(mutant), why)
                report.survivors.append(survivor)

    def _collect(self, report: Report, jobs: list[Job]) -> None:
        for findings in self._run(jobs, f"Checking {report.name}"):
            report.findings += findings

    def _run(self, jobs: Sequence[Callable[[], Result]], label: str) -> list[Result]:
        """The jobs' results, in the jobs' order. Those with a label get a progress bar."""
        pool = ThreadPoolExecutor(default_jobs())
        try:
            results = pool.map(operator.call, jobs)
            return list(self._progress(results, len(jobs), label) if label else results)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _guarded(trial: Trial, job: Job) -> list[Finding]:
    try:
        return job()
    except Held as reason:
        return [_unmarkable(trial, reason)]


def _unmarkable(trial: Trial, reason: Held) -> Finding:
    return Finding(trial.file, "", f"No mark can be given. {reason.cause}", reason.cure)
