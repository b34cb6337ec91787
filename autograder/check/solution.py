"""What must hold of a notebook's solution, and of its release with no answers in it."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ..cells import Cell
from ..files import write_files
from ..release.findings import Finding, cell_place
from ..release.markers import Fault, Markers
from .errors import RUN_ALL, causes, error_fault
from .nbval_run import run_nbval
from .trial import Outcome, Trial

_MAY_FAIL = ("raises-exception", "nbval-raises-exception", "nbval-skip")


def solution_faults(trial: Trial, first: Outcome, second: Outcome) -> list[Finding]:
    faults = dict(_faults(trial, first))
    again = dict(_faults(trial, second))
    for index in faults.keys() ^ again.keys():
        faults[index] = (
            f"It went wrong on one run of two. {(faults | again)[index][0]}",
            "Seed whatever is random, and keep the clock out of it.",
        )
    return [trial.finding(trial.master.cells[i], *f) for i, f in causes(sorted(faults.items()))]


def students_view(trial: Trial) -> list[Finding]:
    """A student with every answer right runs the notebook without its hidden tests."""
    outcome = trial.run(trial.solution, hidden=False)
    return [
        trial.finding(
            trial.master.cells[index],
            f"It fails for students, who do not have the hidden tests. {problem}",
            "Move what it needs out of the hidden tests.",
        )
        for index, (problem, _) in causes(_errors(trial, outcome))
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


def _faults(trial: Trial, outcome: Outcome) -> Iterator[tuple[int, Fault]]:
    errors = dict(_errors(trial, outcome))
    for index, cell in enumerate(trial.master.cells):
        if cell.is_test and cell.grade_id in outcome.lost:
            mark = outcome.marks[cell.grade_id]
            earns = f"The solution earns {mark.score:g} of {cell.points:g} here."
            problem, cure = errors.get(index, (mark.explanation, RUN_ALL))
            cure = "Mend the solution or the test." if cure == RUN_ALL else cure
            yield index, (f"{earns} {problem}", cure)
        elif index in errors:
            yield index, errors[index]


def _errors(trial: Trial, outcome: Outcome) -> Iterator[tuple[int, Fault]]:
    for index, run in outcome.runs.items():
        shown = [(out["ename"], out["evalue"]) for out in run.outputs if "ename" in out]
        raised = [(run.error["name"], run.error["message"])] if run.error else []
        if errors := shown if run.accident else raised + shown:
            cell = trial.master.cells[index]
            if cell.points or not _is_meant_to_fail(cell):
                problem, cure = error_fault(*errors[-1 if run.accident else 0])
                line = run.error.get("line")
                # A verdict quotes its own line, and a magic's is IPython's rewriting of it.
                if line and not (run.error["feedback"] or line.startswith("get_ipython()")):
                    problem += f"\nAt the line: {line}"
                yield index, (problem, cure)


def _is_meant_to_fail(cell: Cell) -> bool:
    """nbval's tags and comments say so."""
    return any(t in cell.tags or t.upper().replace("-", "_") in cell.source for t in _MAY_FAIL)
