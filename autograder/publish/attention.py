"""Who needs a teacher's attention, and why. The terminal and the report say the same."""

from collections.abc import Iterable

from ..results import Result
from ..words import number, span

Notes = list[tuple[str, str]]  # who, and what to say of them


def by_note(notes: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for who, note in notes:
        groups.setdefault(note, []).append(who)
    return groups


def holds(results: list[Result]) -> Notes:
    return [(result.who, result.reason) for result in results if result.status == "held"]


def repairs(results: list[Result]) -> Notes:
    return [(r.who, note) for r in results for nb in r.notebooks.values() for note in nb.repairs]


def doubts(results: list[Result]) -> Notes:
    """Those that no one has settled yet, each with the questions that it bears on."""
    notes = []
    for result in results:
        for doubt, names in by_note((q.name, q.doubt) for q in result.questions if q.doubt).items():
            listed = ", ".join(names) if len(names) <= 4 else f"{len(names)} questions"
            notes.append((result.who, f"[{listed}] {doubt}"))
    return notes


def regrade_requests(results: list[Result]) -> Notes:
    return [(r.who, f"[{q.name}] {q.request}") for r in results for q in r.questions if q.request]


def warnings(results: list[Result]) -> Notes:
    return [(r.who, note) for r in results for nb in r.notebooks.values() for note in nb.warnings]


def late_work(results: list[Result]) -> Notes:
    return [
        (r.who, f"{span(r.lateness.late_by)} late; {number(r.penalty or None) or 'nothing'} off.")
        for r in results
        if r.lateness.late_by
    ]


def late_doubts(results: list[Result]) -> Notes:
    return [(result.who, result.lateness.doubt) for result in results if result.lateness.doubt]
