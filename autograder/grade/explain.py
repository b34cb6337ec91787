"""Why a test failed, in words that give away nothing hidden."""

import re
from dataclasses import dataclass

from ..cells import Cell, parse
from ..course.assignment import Master
from ..kernel.inside.probe.messages import CellError
from ..kernel.outputs import CellRun

_MISTAKE = re.compile(r"(?:^|: )It looks as if (.+?)\.?$", re.MULTILINE)
_HINT = re.compile(r"^Hint: (.+)", re.MULTILINE)
_WRONG_VALUE = re.compile(r"(?<= returned ).*")


@dataclass(frozen=True)
class Verdict:
    """Why a question lost marks."""

    text: str = ""  # safe to show to the student
    is_blank: bool = False  # not attempted
    mistake: str = ""  # where the test's author has named it
    hint: str = ""
    gist: str = ""  # the same for students who failed in the same way, where `text` is not

    @classmethod
    def from_author(cls, text: str) -> "Verdict":
        """Reads the lines that docs/authoring-reference.md asks a test's author to write."""
        mistake, hint = _MISTAKE.search(text), _HINT.search(text)
        first_line = text.strip().partition("\n")[0].removeprefix("Not yet: ")
        return cls(
            text,
            is_blank=text.startswith("Not attempted"),
            mistake=mistake[1] if mistake else "",
            hint=hint[1] if hint else "",
            gist=_WRONG_VALUE.sub("something else.", first_line),
        )


def explain(master: Master, test: Cell, run: CellRun) -> Verdict:
    error, shown = run.error, master.by_grade_id[test.grade_id]
    if not (error and (run.stop or run.report.has_probe)):
        return Verdict("The test did not pass.")
    if run.stop:
        return Verdict(error.message)
    if error.feedback:
        return Verdict.from_author(error.feedback)
    if error.builtin == "NotImplementedError":
        return Verdict("Not attempted: the answer still raises NotImplementedError.", is_blank=True)

    where = f"\nIn your code, at the line: {error.student_line}" if error.student_line else ""
    if shown.lines == test.lines or _failed_before_hidden_part(shown, test, error):
        in_test = f"\nIn the test: {error.line}" if error.line else ""
        named = Verdict.from_author(error.message)
        return Verdict(f"{error}{where}{in_test}", mistake=named.mistake, hint=named.hint)
    # The message could quote hidden data, so only the kind of error is named.
    if error.builtin == "AssertionError" and not where:
        return Verdict("Your answer did not pass a hidden test.")
    return Verdict(f"A hidden test stopped with {error.builtin}.{where}")


def _failed_before_hidden_part(shown: Cell, test: Cell, error: CellError) -> bool:
    """Whether the whole statement that failed, and all before it, is in the student's copy."""
    # IPython drops blank lines at the top before it numbers the rest.
    source = test.source.lstrip("\n")
    tree, lines, number = parse(source), source.split("\n"), error.line_number
    if not tree or not number or source.startswith("%%"):
        return False
    if number > len(lines) or lines[number - 1].strip() != error.line:
        return False
    end = next((s.end_lineno for s in tree.body if (s.end_lineno or 0) >= number), None)
    reached = Cell("code", "\n".join(lines[:end])).lines
    return shown.lines[: len(reached)] == reached
