"""Whether the points that a notebook states are still its points."""

import re
from itertools import groupby
from operator import itemgetter

from ..course.titles import headings, points_in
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


def stale_points(trial: Trial) -> list[Finding]:
    """A heading such as "Question 3 (2 points)", with no other heading before its tests."""
    if not trial.master.examined:
        return []
    pairs = zip(headings(trial.source), trial.source, strict=True)
    sections = [
        (heading, [cell for _, cell in own]) for heading, own in groupby(pairs, itemgetter(0))
    ]
    findings = []
    for heading, cells in sections:
        stated, worth = points_in(heading), sum(cell.points for cell in cells)
        if worth and stated not in (None, worth):
            problem = f"Its heading says {stated:g} points, but its cells are worth {worth:g}."
            findings.append(trial.finding(cells[0], problem, "Correct the one or the other."))
    return findings
