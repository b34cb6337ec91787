"""Holds the tests to the known right and wrong answers."""

from dataclasses import dataclass, replace

from ..cells import Cell
from ..course.answers import KnownAnswer, answer_cell
from ..course.stated_answers import stated_answers
from ..release.findings import Finding
from .shortcuts import ShortRun
from .trial import Outcome, Trial


@dataclass(frozen=True)
class Case:
    """A known answer, and the place in a notebook where it goes."""

    answer: KnownAnswer
    trial: Trial
    cell: Cell

    @property
    def tests(self) -> set[str]:
        is_test = self.trial.master.by_grade_id[self.answer.question].is_test
        return {self.answer.question} if is_test else self.trial.tests_of(self.cell)


def one_mistake_a_question(trial: Trial) -> list[KnownAnswer]:
    """`build` has proved every mistake's message. These go through the whole grader as well."""
    wrong = [answer for answer in stated_answers(trial.source) if answer.kind == "wrong"]
    first = (answer for answer in wrong if answer.number == 1)
    return [replace(answer, notebook=trial.master.name) for answer in first]


def find_case(answer: KnownAnswer, trials: list[Trial], file: str) -> Case | Finding:
    cases = [
        Case(answer, trial, cell)
        for trial in trials
        if answer.notebook.removesuffix(".ipynb") in ("", trial.master.name)
        if (cell := answer_cell(trial.master.cells, answer.question))
    ]
    if len(cases) > 1:
        cure = f'Say which, as in notebook = "{cases[0].trial.master.name}".'
        return Finding(file, answer.label, "Several notebooks have that question.", cure)
    if cases and answer.kind == "written":
        return cases[0]
    if cases and cases[0].tests & {test.grade_id for test in cases[0].trial.tests}:
        return cases[0]
    ids = ", ".join(test.grade_id for trial in trials for test in trial.tests)
    cure = "Correct it or remove the entry."
    cure += f" The tests worth marks are {ids}." if answer.kind != "written" else ""
    return Finding(file, answer.label, f"There is no such question as {answer.question}.", cure)


def try_case(case: Case, solution: Outcome, short: ShortRun, independent: bool) -> list[Finding]:
    if case.tests & solution.lost:
        return []  # the solution's own failure has been reported, and says more
    trial = case.trial
    answers = trial.solution | {case.cell.grade_id: case.answer.text}
    if short and not _judge(case, trial.run(answers, False, only=short), solution, independent):
        return []
    # A short run is never the only evidence of a fault.
    return _judge(case, trial.run(answers), solution, independent)


def _judge(case: Case, outcome: Outcome, solution: Outcome, independent: bool) -> list[Finding]:
    answer, trial = case.answer, case.trial
    entry = answer.origin
    lost = [test for test in trial.tests if test.grade_id in outcome.lost - solution.lost]
    said = {test.grade_id: outcome.marks[test.grade_id].verdict.text for test in lost}
    if answer.kind == "right":
        cure = "Make the test accept it, or correct the entry."
        problem = f"A right answer, {entry}, loses marks here. It is told:"
        return [trial.finding(test, f"{problem}\n{said[test.grade_id]}", cure) for test in lost]
    own = [test for test in trial.tests if test.grade_id in case.tests]
    told = "\n".join(said[test.grade_id] for test in own if test in lost)
    findings = []
    if not case.tests & outcome.lost:
        problem = f"A wrong answer, {entry}, earns full marks."
        findings.append(trial.finding(own[0], problem, "Test it on data where it goes wrong."))
    elif answer.is_in_file and " ".join(answer.says.split()) not in " ".join(told.split()):
        problem = f"A wrong answer, {entry}, should be told {answer.says!r}. It is told:\n{told}"
        cure = "Name this mistake in the test, or correct `says`."
        findings.append(trial.finding(own[0], problem, cure))
    for test in lost if independent else ():
        if test.grade_id not in trial.tests_of(case.cell):
            problem = f"A wrong answer to another question, {entry}, also loses marks here."
            cure = f"Stop this test depending on {answer.question}, or write both with our checks."
            findings.append(trial.finding(test, problem, cure))
    return findings
