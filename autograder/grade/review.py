"""Whether a mark needs a person. Every such rule is here.

A mark is final only if the student's own code earned or lost it, and a person is called only for
the marks that a doubt could have changed.
"""

import ast
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..cells import Cell, parse
from ..course.assignment import Assignment
from ..errors import CannotStart, Held
from ..kernel.inside.probe.messages import CellError, Lack
from ..kernel.inside.probe.syntax import PROBE, bound_names
from ..kernel.outputs import CellRun
from ..restore.pieces import defined_names
from .dependence import reached_by
from .execution import NotebookRun, Solution
from .marks import GradedNotebook, Mark, score

_LIMITS = (Lack.MEMORY, Lack.FILE_SIZE)  # the course sets these, so they are not the machine's
_CONFIRM = "confirm the marks with `autograder mark`."
_CURES = {
    Lack.PACKAGE: "Install it and grade with --force",
    Lack.FILE: "Put the file in their folder and grade again",
    Lack.NETWORK: "If they may use the network, set c.Autograder.allow_network and grade again",
    Lack.PERMISSION: "If they may read that, name it in c.Autograder.readable and grade again",
}
_READS_THE_TESTS = {
    *("_getframe", "currentframe", "f_back", "tb_frame", "getouterframes", "settrace"),
    *("setprofile", "addaudithook", "linecache", "get_objects", "get_referrers", PROBE),
}

Key = tuple[str, str]  # a notebook's name and a cell's id


@dataclass(frozen=True)
class Recorded:
    """What the gradebook holds for a question, from before this run."""

    mark: Mark  # its `answer_digest` is empty if the answer cannot have changed
    manual_score: float | None
    is_waiting: bool

    def is_of_another_answer(self, mark: Mark) -> bool:
        return self.mark.answer_digest not in ("", mark.answer_digest)

    def for_the_same_work(self) -> "Recorded":
        """An edit to the assignment can change a digest, and changes no answer."""
        return replace(self, mark=replace(self.mark, answer_digest=""))


@dataclass(frozen=True)
class History:
    """What is known of the student's earlier hand-ins."""

    recorded: dict[Key, Recorded] = field(default_factory=dict)
    folder: str = ""  # where earlier attempts are kept, if there are any
    grade_attempts: Callable[[], Iterable[list[GradedNotebook]]] = list


def needs_person(mark: Mark, before: Recorded | None) -> bool:
    """For a fresh mark, given what a person may already have decided."""
    if before is None:
        return mark.score is None or bool(mark.doubt)
    is_same = not before.is_of_another_answer(mark)
    if before.manual_score is None:
        # Saving a question in the formgrader accepts its mark, even with the score left empty.
        is_as_it_was = is_same and (before.mark.score, before.mark.doubt) == (
            mark.score,
            mark.doubt,
        )
        is_resolved = is_as_it_was and not before.is_waiting
        return mark.score is None or (bool(mark.doubt) and not is_resolved)
    # Mending an earlier answer, or the test, can change the result under an unchanged answer.
    scores = (before.mark.score, before.manual_score)
    is_overtaken = None not in (mark.score, before.mark.score) and mark.score not in scores
    return before.is_waiting or not is_same or is_overtaken


def is_the_machines(error: CellError) -> bool:
    return error.lack is not None and error.lack not in _LIMITS


def limits_met(run: NotebookRun) -> list[CellError]:
    return [ran.error for _, ran in run if ran.error and (ran.stop or ran.error.lack in _LIMITS)]


def review(
    assignment: Assignment, notebooks: list[GradedNotebook], solution: Solution, history: History
) -> None:
    """Note a doubt on each mark that a person must see. Raises Held if the course is at fault."""
    may_lack_files = bool(history.folder)
    for graded in notebooks:
        if not graded.run:
            _doubt(graded, graded.marks if history.folder else [], _among_earlier(history))
            continue
        _lost_to_this_machine(graded, graded.run, solution, history, may_lack_files)
        _beyond_the_examiner(graded, graded.run)
        may_lack_files |= any(map(is_the_machines, graded.run.failures))
        with suppress(Held, CannotStart):  # with nothing to compare, the tests have the last word
            _lost_as_the_solution_loses(graded, graded.run, solution)
            _earned_from_a_test_that_could_not_fail(graded, graded.run, solution)
            _earned_with_no_answer(assignment, graded, graded.run, solution)
    _far_worse_than_before(notebooks, history)


def _doubt(graded: GradedNotebook, names: Iterable[str], why: str) -> None:
    for name in names:
        graded.marks[name].doubt = graded.marks[name].doubt or why


def _among_earlier(history: History) -> str:
    return (
        f"The latest attempt lacks a file, which may be among the earlier ones in "
        f"{history.folder}/. Copy it in and grade again, or {_CONFIRM}"
    )


def _lost_to_this_machine(
    graded: GradedNotebook,
    run: NotebookRun,
    solution: Solution,
    history: History,
    may_lack_files: bool,
) -> None:
    is_marked_by_hand = not run.tests and any(cell.points for cell in run.master.cells)
    could_matter = limits_met(run) and (graded.lost or is_marked_by_hand)
    if could_matter and (errors := limits_met(solution.run(run.master))):
        raise _solution_fails(errors[0])
    if not (failures := list(filter(is_the_machines, run.failures))):
        return

    broken_code = [cell.grade_id for cell, ran in run if ran.error and not cell.is_test]
    for name, cause in reached_by(run, is_the_machines).items():
        if name in graded.lost or name in broken_code:
            _hold_if_the_solution_meets(cause, solution.run(run.master))

    instructors = "\n".join(p.cell.source for p in run.notebook.cells if p.role == "test")
    may_lack_files |= any(failure.lacking not in instructors for failure in failures)

    def is_beyond_their_control(error: CellError) -> bool:
        # A test may ask for a file that they were to write, or try them on one that is not there.
        is_asked_for = error.lacking and error.lacking in instructors and not may_lack_files
        failed_for_them_too = str(error) in graded.saved_errors
        return is_the_machines(error) and not (is_asked_for or failed_for_them_too)

    for name, cause in reached_by(run, is_beyond_their_control).items():
        if name not in graded.lost:
            continue
        what = f"something that this machine does not give ({_brief(cause)})"
        if cause.lack == Lack.PACKAGE and cause.builtin != "ImportError" and cause.lacking:
            what = f"the package {cause.lacking}, which is not installed here"
        cure = f"{_CURES[cause.lack]}, or" if cause.lack in _CURES else "Read the work, and"
        why = f"It needs {what}. {cure} {_CONFIRM}"
        if history.folder and cause.lack == Lack.FILE:
            why = _among_earlier(history)
        _doubt(graded, [name], why)


def _hold_if_the_solution_meets(cause: CellError, reference: NotebookRun) -> None:
    for error in reference.failures:
        if error.lack == cause.lack and (error.lacking == cause.lacking or score(reference).lost):
            raise _solution_fails(error)


def _solution_fails(error: CellError) -> Held:
    cure = "Mend that and grade again."
    if error.lack == Lack.NETWORK:
        cure = "Graded code has no network unless c.Autograder.allow_network is set."
    if error.lack == Lack.PERMISSION:
        cure = "Graded code reads only its own folder. Add this one to c.Autograder.readable."
    return Held(f"Your own solution also fails on this machine ({_brief(error)}).", cure)


def _brief(error: CellError) -> str:
    return " ".join(str(error).split())[:200]


def _beyond_the_examiner(graded: GradedNotebook, run: NotebookRun) -> None:
    for name, test in run.tests.items():
        if test.verdict and test.verdict.get("doubt"):
            _doubt(graded, [name], f"{test.verdict['doubt']} Read the work, and {_CONFIRM}")


def _lost_as_the_solution_loses(
    graded: GradedNotebook, run: NotebookRun, solution: Solution
) -> None:
    attempted = [name for name in graded.lost if not graded.marks[name].verdict.is_blank]
    for name in attempted:
        failure = _manner_of_failure(run.tests.get(name))
        if failure and failure == _manner_of_failure(solution.run(run.master).tests.get(name)):
            why = "Your own solution fails in the same way here."
            _doubt(graded, [name], f"{why} See why with `autograder check`, or {_CONFIRM}")


def _manner_of_failure(run: CellRun | None) -> object:
    if run and run.error:
        return run.error.name, run.error.message, run.error.line
    return run and (run.report.failed_framework or run.report.value in (False, "0.0"))


def _earned_from_a_test_that_could_not_fail(
    graded: GradedNotebook, run: NotebookRun, solution: Solution
) -> None:
    in_their_kernel = (name for name in run.tests if name not in run.master.examined)
    earned = [name for name in in_their_kernel if graded.marks[name].score]
    for name in earned:
        report = run.tests[name].report
        if not (report.forgeries or report.wrote_to_stderr or report.failed_framework):
            continue
        usual = solution.run(run.master).tests.get(name, CellRun()).report
        if signs := [sign for sign in report.forgeries if sign not in usual.forgeries]:
            _doubt(graded, [name], f"It passed, but {signs[0]}. Read the work, and {_CONFIRM}")
        elif report.failed_framework and not usual.failed_framework:
            why = f"It passed, but {report.failed_framework} reported a failure."
            _doubt(graded, [name], f"{why} Read the work, and {_CONFIRM}")
        elif report.wrote_to_stderr and not usual.wrote_to_stderr:
            why = "It passed, but the test wrote to stderr for it and not for your solution."
            _doubt(graded, [name], f"{why} Only an error fails a test, so {_CONFIRM}")

    own_code = (source for source, role in run.notebook.steps.values() if role == "student")
    if words := _ways_to_read_the_tests(own_code if earned else []):
        words -= _ways_to_read_the_tests(solution.answers(run.master).values())
    if words:
        why = f"Its code could read the hidden tests, with {', '.join(sorted(words))}."
        _doubt(graded, earned, f"{why} Read the work, and {_CONFIRM}")


def _ways_to_read_the_tests(sources: Iterable[str]) -> set[str]:
    suspects = (source for source in sources if any(word in source for word in _READS_THE_TESTS))
    used = set()
    for tree in filter(None, map(parse, suspects)):
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute):
                used |= {node.attr, getattr(node.value, "id", "")}
            elif isinstance(node, ast.alias):
                used.add(node.name)
    return used & _READS_THE_TESTS


def _earned_with_no_answer(
    assignment: Assignment, graded: GradedNotebook, run: NotebookRun, solution: Solution
) -> None:
    answers: list[Cell] = []
    written: list[Cell] = []  # the code that is the student's own
    untouched = set()
    for placed in run.notebook.cells:
        cell = placed.cell
        if placed.role == "student" and cell.kind == "code":
            answers += [cell] if cell.is_answer else []
            if cell.is_answer and cell.lines in ((), run.master.by_grade_id[cell.grade_id].lines):
                untouched.add(cell.grade_id)
            else:
                written.append(cell)
        if not (untouched and cell.is_test and graded.marks[cell.grade_id].score):
            continue

        answer, asked = _answer_under_test(cell, answers, solution.answers(run.master))
        is_elsewhere = _defines_any(written, asked) if asked else assignment.students_own
        if answer in untouched and not is_elsewhere:
            why = f"It passed, though the answer is untouched. Read the work, and {_CONFIRM}"
            _doubt(graded, [cell.grade_id], why)


def _answer_under_test(
    test: Cell, answers: list[Cell], solutions: dict[str, str]
) -> tuple[str, frozenset[str]]:
    """The last answer that is to define a name which the test uses, and those names."""
    words = set(re.findall(r"\w+", test.source))
    for answer in reversed(answers):
        if asked := defined_names(solutions.get(answer.grade_id, "")) & words:
            return answer.grade_id, asked
    return answers[-1].grade_id, frozenset()


def _defines_any(cells: list[Cell], names: frozenset[str]) -> bool:
    for cell in cells:
        tree = parse(cell.source)
        defined = bound_names(tree.body) if tree else defined_names(cell.source)
        if defined & {*names, "*"} or "%run " in cell.source:
            return True
    return False


def _far_worse_than_before(notebooks: list[GradedNotebook], history: History) -> None:
    """The wrong file is easily uploaded. Tests and written answers are weighed apart."""
    marks = _by_key(notebooks)
    cells = {(g.master.name, c.grade_id): c for g in notebooks for c in g.master.cells if c.points}

    def at_best(mark: Mark, key: Key) -> float:
        return cells[key].points if mark.score is None else min(mark.score, cells[key].points)

    def note_earlier(attempt: dict[Key, Mark]) -> None:
        for key in cells.keys() & attempt.keys():
            marks[key].earlier_score = max(marks[key].earlier_score, at_best(attempt[key], key))

    recorded = {key: history.recorded[key] for key in cells if key in history.recorded}
    note_earlier({key: Mark(before.mark.earlier_score) for key, before in recorded.items()})
    if any(before.is_of_another_answer(marks[key]) for key, before in recorded.items()):
        note_earlier({key: before.mark for key, before in recorded.items()})

    where = f", in {history.folder}/" if history.folder else ""
    why = f"An earlier hand-in was far better{where}. Ask which was meant, or {_CONFIRM}"
    attempts = iter(history.grade_attempts())  # run only if they could be twice as good
    for is_test in (True, False):
        keys = [key for key, cell in cells.items() if cell.is_test == is_test]
        total = sum(at_best(marks[key], key) for key in keys)
        if keys and 2 * total <= sum(cells[key].points for key in keys):
            for attempt in attempts:
                note_earlier(_by_key(attempt))
        if 2 * total <= sum(marks[key].earlier_score for key in keys):
            for key in keys:
                if marks[key].earlier_score > at_best(marks[key], key):
                    marks[key].doubt = marks[key].doubt or why


def _by_key(notebooks: list[GradedNotebook]) -> dict[Key, Mark]:
    return {(g.master.name, name): mark for g in notebooks for name, mark in g.marks.items()}
