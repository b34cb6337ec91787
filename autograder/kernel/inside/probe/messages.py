"""What the grader asks of a kernel, and what the kernel reports back about each cell."""

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

REPORT_TYPE = "application/x-autograder-report+json"
MAX_PRINTED = 1_000_000  # characters a cell; the grader keeps fewer still


class Role(str, Enum):  # noqa: UP042  (another environment may have Python 3.10)
    """Whose code a cell is."""

    STUDENT = "student"
    GIVEN = "given"
    TEST = "test"


class Lack(str, Enum):  # noqa: UP042
    """What this machine did not give to the code, and a student's own might have."""

    PACKAGE = "package"
    FILE = "file"
    PERMISSION = "permission"
    DISK_SPACE = "disk space"
    FILE_SIZE = "file size"
    MEMORY = "memory"
    NETWORK = "network"
    SYSTEM = "system"  # a screen, a keyboard, a program, another version of a library


@dataclass(frozen=True)
class Step:
    """A cell to run."""

    source: str
    role: Role
    hidden_lines: tuple[int, int] | None = None  # the first and last that students do not have
    hidden_files: tuple[str, ...] = ()  # there only while hidden lines run
    as_on_a_laptop: bool = False
    asks: bool = False  # whether it may send the grader a text, and wait for the reply
    question: str = ""  # the function that the examiner is to try, in this cell's place


@dataclass(frozen=True)
class CellError:
    name: str
    message: str
    builtin: str = ""  # the nearest of Python's own error classes
    line_number: int = 0
    line: str = ""
    student_line: str = ""  # the last line of the student's that was reached
    feedback: str = ""  # what the test's author wrote for the student
    lack: Lack | None = None
    lacking: str = ""  # the name of the package or file

    def __str__(self) -> str:
        return f"{self.name}: {self.message}" if self.message else self.name

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "CellError":
        return replace(cls(**fields), lack=Lack(fields["lack"]) if fields["lack"] else None)


@dataclass(frozen=True)
class CellReport:
    ran: bool = False
    has_probe: bool = True  # without one, only `ran` is known
    error: CellError | None = None

    # Of a test:
    value: bool | str | None = None  # True, False, or a number as text, since JSON has no NaN
    printed: str = ""  # by the test itself, and not by the student's code
    wrote_to_stderr: bool = False  # likewise
    failed_framework: str = ""  # one that reported a failure and raised nothing
    has_assertions: bool = False  # of its own, which then have the last word
    forgeries: list[str] = field(default_factory=list)  # signs that it could not have failed

    # Of a cell that ran as on a laptop:
    skipped: list[CellError] = field(default_factory=list)
    unfound: list[CellError] = field(default_factory=list)  # whether or not the cell noticed
    redirected: dict[str, str] = field(default_factory=dict)  # the path used for each of theirs
    imitated_colab: bool = False

    def to_json(self) -> dict[str, Any]:
        lists = {"skipped": list(map(vars, self.skipped)), "unfound": list(map(vars, self.unfound))}
        return vars(self) | lists | {"error": self.error and vars(self.error)}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "CellReport":
        error = fields["error"] and CellError.from_json(fields["error"])
        skipped = [CellError.from_json(each) for each in fields["skipped"]]
        unfound = [CellError.from_json(each) for each in fields["unfound"]]
        return replace(cls(**fields), error=error, skipped=skipped, unfound=unfound)
