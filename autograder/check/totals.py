"""Whether the total that a notebook's opening states is still its total."""

import re

from ..release.findings import Finding
from .trial import Trial

_AMOUNT = r"(?<![\d.])(\d+(?:\.\d+)?)[*_ ]*(?:points|marks|pts)\b"
_STATED = re.compile(
    rf"(?i)(?:total|worth|out of)[^.\n\d]{{0,30}}{_AMOUNT}|{_AMOUNT}[*_ ]*(?:in )?(?:total|all)\b"
    rf"|there are [*_]*{_AMOUNT}(?! (?:in the (?:data|table|file|plot)|on the))"
    r"|total[*_ ]*(?:points|marks)?[*_: ]*(\d+(?:\.\d+)?)(?! ?[\w.])"
)


def stale_total(trial: Trial, assignment_points: float) -> list[Finding]:
    opening = next((cell for cell in trial.source if cell.kind == "markdown"), None)
    if not opening or opening.is_answer:
        return []
    stated = {float("".join(groups)) for groups in _STATED.findall(opening.source)}
    # Some notebooks open with their first question.
    first = next((cell.points for cell in trial.source if cell.points), 0)
    if not stated or stated & {trial.points, assignment_points, first}:
        return []
    problem = f"It says that there are {max(stated):g} points, but there are {trial.points:g}."
    return [trial.finding(opening, problem, "Correct the total.")]
