"""Why a test failed, in words that give away nothing hidden."""

from ..cells import Cell, Json, parse
from ..course.assignment import Master
from ..kernel.outputs import CellRun

# Stored explanations are told apart by these openings. selfcheck uses the first too.
NOT_ATTEMPTED, NOT_HANDED_IN = "Not attempted", "This notebook was not handed in"


def explain(master: Master, test: Cell, run: CellRun) -> str:
    error, shown = run.error, master.by_grade_id[test.grade_id]
    if run.accident:
        return str(run.outputs[-1]["evalue"])
    if error.get("feedback"):
        return str(error["feedback"])
    if not error:
        return "The test did not pass."
    kind = (error["kinds"] or ["an error"])[0]
    if kind == "NotImplementedError":
        return f"{NOT_ATTEMPTED}: the answer still raises NotImplementedError."
    where = f"\nIn your code, at the line: {error['student_line']}" if error["student_line"] else ""
    if shown.lines == test.lines or _failed_before_hidden_part(shown, test, error):
        message = f"{error['name']}: {error['message']}".removesuffix(": ")
        return f"{message}{where}" + (f"\nIn the test: {error['line']}" if error["line"] else "")
    # The message could quote hidden data, so only the kind of error is named.
    if kind == "AssertionError" and not where:
        return "Your answer did not pass a hidden test."
    return f"A hidden test stopped with {kind}.{where}"


def _failed_before_hidden_part(shown: Cell, test: Cell, error: Json) -> bool:
    """Whether the whole statement that failed, and all before it, is in the student's copy."""
    # IPython drops blank lines at the top before it numbers the rest.
    source = test.source.lstrip("\n")
    tree, lines, number = parse(source), source.split("\n"), error["line_number"]
    if not tree or not number or source.startswith("%%"):
        return False
    if number > len(lines) or lines[number - 1].strip() != error["line"]:
        return False
    end = next((s.end_lineno for s in tree.body if (s.end_lineno or 0) >= number), None)
    reached = Cell("code", "\n".join(lines[:end])).lines
    return shown.lines[: len(reached)] == reached
