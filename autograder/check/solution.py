"""What must hold of a notebook's solution, and of its release with no answers in it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..cells import Cell
from ..files import write_files
from ..kernel.outputs import CellRun
from ..release.findings import Finding, cell_place
from ..release.markers import Markers
from .errors import DOES_NOT_RAISE, RUN_ALL, CellFault, causes, error_fault
from .nbval_run import run_nbval
from .trial import Outcome, Trial

_MEND_EITHER = "Mend the solution or the test."
_NAN = re.compile(r"(?<![\w.])nan(?!\w)")  # as Python prints it; a table of data with gaps has NaN


def solution_faults(trial: Trial, first: Outcome, second: Outcome) -> list[Finding]:
    faults, again = dict(_faults(trial, first)), dict(_faults(trial, second))
    for index in faults.keys() ^ again.keys():
        fault = (faults | again)[index]
        problem = f"It went wrong on one run of two. {fault.problem}"
        cure = "Seed whatever is random, and keep the clock out of it."
        faults[index] = replace(fault, problem=problem, cure=cure)
    return [
        trial.finding(trial.master.cells[index], fault.problem, fault.cure)
        for index, fault in causes(sorted(faults.items()))
    ]


def students_view(trial: Trial) -> list[Finding]:
    """A student with every answer right runs the notebook without its hidden tests."""
    outcome = trial.run(trial.solution, hidden=False)
    return [
        trial.finding(
            trial.master.cells[index],
            f"It fails for students, who do not have the hidden tests. {fault.problem}",
            "Move what it needs out of the hidden tests.",
        )
        for index, fault in causes(_errors(trial, outcome))
    ]


def free_marks(trial: Trial) -> list[Finding]:
    marks = trial.untouched().marks
    problem = "The untouched release earns marks from this test."
    cure = "Make it test the student's answer, or make it worth 0 points."
    return [trial.finding(t, problem, cure) for t in trial.tests if marks[t.grade_id].score]


def given_away(trial: Trial, markers: Markers) -> list[Finding]:
    """Answers that pass all their tests on what lies outside the solution markers."""
    answers = [cell for cell in trial.source if cell.is_answer and cell.kind == "code"]
    if not trial.master.is_python:
        return []
    lost = trial.run({cell.grade_id: _emptied(cell, markers) for cell in answers}).lost
    passing = [cell for cell in answers if trial.tests_of(cell) and not trial.tests_of(cell) & lost]
    # Tests that pass on the placeholder itself are reported as free marks.
    untouched = trial.untouched().lost if passing else set()
    return [
        trial.finding(
            cell,
            "A student who only deletes the placeholder earns full marks for it.",
            f"See that the whole solution lies between {markers.begin} and {markers.end}, "
            "and that the test looks at the result.",
        )
        for cell in passing
        if trial.tests_of(cell) & untouched
    ]


def under_nbval(trial: Trial, cell_seconds: float) -> list[Finding]:
    """In a copy of the folder, since a solution may write files, which `build` would release."""
    with TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True) as scratch:
        write_files(Path(scratch), trial.files | {trial.path.name: trial.path.read_bytes()})
        return run_nbval(Path(scratch, trial.path.name), trial.file, False, cell_seconds)


def repeated_cell_ids(trial: Trial) -> Iterator[Finding]:
    """Jupyter's own ids, by which the grader finds a cell that has lost its nbgrader labels."""
    first: dict[str, int] = {}
    for index, cell in enumerate(trial.source):
        if cell.id and first.setdefault(cell.id, index) != index:
            yield Finding(
                trial.file,
                cell_place(index, cell),
                f"Its Jupyter id, {cell.id}, is a duplicate: cell {first[cell.id] + 1} has it.",
                "Put its contents in a new cell, or change its id in a text editor.",
            )


def _emptied(cell: Cell, markers: Markers) -> str:
    if markers.begin not in cell.source:
        return ""
    inside = set(markers.inside(cell))
    lines = (line for number, line in enumerate(cell.source.split("\n")) if number not in inside)
    return "\n".join(
        line.removesuffix(line.lstrip()) + "pass" if markers.begin in line else line
        for line in lines
    )


def _faults(trial: Trial, outcome: Outcome) -> Iterator[tuple[int, CellFault]]:
    errors = dict(_errors(trial, outcome))
    for index, run in outcome.runs.items():
        cell = trial.master.cells[index]
        if cell.grade_id in outcome.lost:
            mark = outcome.marks[cell.grade_id]
            fault = errors.get(index, CellFault(mark.verdict.text, _MEND_EITHER))
            earns = f"The solution earns {mark.score:g} of {cell.points:g} here."
            yield index, replace(fault, problem=f"{earns} {fault.problem}")
        elif index in errors:
            yield index, errors[index]
        elif cell.is_meant_to_fail and not (run.error or cell.is_answer or cell.is_test):
            yield index, DOES_NOT_RAISE
        elif _prints_nan(trial, cell, run):
            cure = "Look for a gap in the data. If it is meant, tag the cell nbval-ignore-output."
            yield index, CellFault("It prints nan in place of a number.", cure)


def _prints_nan(trial: Trial, cell: Cell, run: CellRun) -> bool:
    if cell.is_test or cell.is_answer or "nbval-ignore-output" in cell.tags:
        return False
    printed = (out.get("text") or out.get("data", {}).get("text/plain", "") for out in run.outputs)
    # A notebook that speaks of nan may well show one.
    seen = (each.source for each in trial.master.cells if not each.is_test)
    is_a_topic = any(re.search(r"(?i)\bnan\b", source) for source in seen)
    return any(_NAN.search(str(text)) for text in printed) and not is_a_topic


def _errors(trial: Trial, outcome: Outcome) -> Iterator[tuple[int, CellFault]]:
    for index, run in outcome.runs.items():
        cell = trial.master.cells[index]
        if not cell.points and (
            cell.is_meant_to_fail or "nbval-skip" in cell.tags or "NBVAL_SKIP" in cell.source
        ):
            continue
        cure = _MEND_EITHER if cell.points else RUN_ALL
        if error := run.error:
            fault = error_fault(error.name, error.message, cure)
            # A verdict quotes its own line, and a magic's is IPython's rewriting of it.
            if error.line and not (error.feedback or error.line.startswith("get_ipython()")):
                fault = replace(fault, problem=f"{fault.problem}\nAt the line: {error.line}")
            yield index, fault
        elif shown := next((output for output in run.outputs if "ename" in output), None):
            yield index, error_fault(shown["ename"], shown["evalue"], cure)
