"""The parts of a closing summary that several commands share."""

import statistics
from collections import Counter

from ..course.assignment import Assignment
from ..record.results import Result
from .terminal import say

_MEANINGS = {
    "graded": "fully marked",
    "needs-manual": "with answers for you to mark",
    "held": "with no mark until you have looked",
    "missing": "enrolled, with nothing handed in",
}


def say_standing(assignment: Assignment, results: list[Result]) -> None:
    counts = Counter(result.status for result in results)
    say(*(f"  {counts[s]:>4} {s:<13} {text}" for s, text in _MEANINGS.items() if counts[s]))
    if scores := [result.score for result in results if result.score is not None]:
        so_far = " so far" if counts["needs-manual"] else ""
        spread = f"median {statistics.median(scores):g}, from {min(scores):g} to {max(scores):g}"
        say(f"Scores{so_far}: {spread}, out of {assignment.points:g}.")


def say_notes(results: list[Result]) -> None:
    notebooks = [(r.student, notebook) for r in results for notebook in r.notebooks.values()]
    _say_list("Repaired", [(who, note) for who, nb in notebooks for note in nb.repairs])
    _say_list("Worth a look", [(who, note) for who, nb in notebooks for note in nb.warnings])


def say_holds(results: list[Result]) -> None:
    _say_list("Held", [(r.student, r.reason) for r in results if r.status == "held"])


def _say_list(heading: str, notes: list[tuple[str, str]]) -> None:
    students: dict[str, list[str]] = {}
    for student, note in notes:
        students.setdefault(note, []).append(student)
    if students:
        say("", f"{heading}:", *(f"  {', '.join(who)}: {note}" for note, who in students.items()))
