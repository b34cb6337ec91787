"""Tells marks lost to this machine from marks lost by the student."""

import errno
import re

from ..course.assignment import Master
from ..errors import Held
from ..execute.turns import Turn
from .marks import Marks
from .reference import Reference

_NEEDS_THE_MACHINE = re.compile(r"^(?:import|from) |\benviron\b")
_COLAB = (
    "A cell that only works in Google Colab failed. If the answers did not need that cell, "
    "confirm the lost marks in the formgrader."
)


def assign_blame(master: Master, turn: Turn, marks: Marks, reference: Reference) -> None:
    """Hold the submission, or pass its lost marks to a person, if the machine may be at fault."""
    if any(run.error.get("errno") in (errno.ENOSPC, errno.EDQUOT) for run in turn.runs.values()):
        raise Held("The disk filled up while it ran. Make room and grade again.")
    faults, lost = _faults(turn), marks.lost_tests(master)
    is_marked_by_hand = not turn.tests and any(cell.points for cell in master.cells)
    if not (faults and (lost or is_marked_by_hand)):
        return
    for kind, message in _faults(reference.turn(master)).items():
        if kind in faults:
            raise Held(
                f"Your own solution also fails on this machine ({message}). "
                "Mend that and grade again."
            )
    if missing := faults.get("ModuleNotFoundError"):
        note = (
            f"It needs a package that is not installed here ({missing}). Install it and regrade "
            "with --force, or confirm the lost marks in the formgrader."
        )
        marks.doubt(lost, _COLAB if re.search(r"'google(\.colab)?'", missing) else note)


def _faults(turn: Turn) -> dict[str, str]:
    """The first failure of each kind that a machine, and not the code, can be to blame for."""
    faults: dict[str, str] = {}
    for run in turn.runs.values():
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
