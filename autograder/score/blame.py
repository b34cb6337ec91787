"""Tells marks lost to this machine from marks lost by the student."""

import errno
import re
from collections.abc import Callable
from dataclasses import replace

from ..course.assignment import Master
from ..errors import Held
from ..execute.outputs import CellRun
from .marks import Marks

_NEEDS_THE_MACHINE = re.compile(r"^(?:import|from) |\benviron\b")


def assign_blame(
    master: Master, runs: list[CellRun], marks: Marks, run_solution: Callable[[], list[CellRun]]
) -> None:
    """Hold the submission, or pass its lost marks to a person, if the machine may be at fault."""
    if any(run.error.get("errno") in (errno.ENOSPC, errno.EDQUOT) for run in runs):
        raise Held("The disk filled up while it ran. Make room and grade again.")
    faults, tests = _faults(runs), [cell for cell in master.cells if cell.is_test]
    lost = [t.grade_id for t in tests if marks.by_id[t.grade_id].score != t.points]
    if not faults or (tests and not lost):
        return
    for kind, message in _faults(run_solution()).items():
        if kind in faults:
            raise Held(
                f"Your own solution also fails on this machine ({message}). "
                "Mend that and grade again."
            )
    if missing := faults.get("ModuleNotFoundError"):
        marks.notes.append(
            f"It needs a package that is not installed here ({missing}). Install it and regrade "
            "with --force, or confirm the lost marks in the formgrader."
        )
        for name in lost:
            marks.by_id[name] = replace(marks.by_id[name], is_doubtful=True)


def _faults(runs: list[CellRun]) -> dict[str, str]:
    """The first failure of each kind that a machine, and not the code, can be to blame for."""
    faults: dict[str, str] = {}
    for run in runs:
        if run.accident:
            faults.setdefault(run.accident, run.outputs[-1]["evalue"])
        elif run.report.get("is_foreign") and not run.report["ran"]:
            errors = [output["evalue"] for output in run.outputs if "evalue" in output]
            faults.update({message: message for message in errors})
        elif error := run.error:
            kinds = {"ModuleNotFoundError", "ImportError", "OSError", "MemoryError"}
            kinds &= set(error["kinds"])
            if _NEEDS_THE_MACHINE.search(error["line"] or ""):
                kinds.add(error["name"])
            for kind in kinds:
                faults.setdefault(kind, f"{error['name']}: {error['message']}")
    return faults
