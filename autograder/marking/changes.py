"""Takes markers' changes into the gradebook, from the live page and from their files alike.

Each change says what its marker saw, as well as what they want. So one that crosses someone
else's is known, and both are kept.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from ..gradebook.decisions import (
    Decision,
    Item,
    Name,
    Recorded,
    Rival,
    RivalItem,
    Scheme,
    Version,
)
from ..gradebook.manual_marks import ManualMarks, StoredMark, changing_marks
from ..gradebook.marking_log import WHOLE_WORK, Author, Place, SchemeEdit
from .answers import Answer, Answers
from .scheme import with_earlier_ids

Serial = Annotated[int, Meta(ge=10**12, le=10**13)]  # milliseconds since 1970
Items = Annotated[tuple[Item, ...], Meta(max_length=100)]


class MarkChange(Struct, frozen=True):
    answer: str
    version: Version
    was: Decision
    now: Decision
    serial: Serial


class ItemsChange(Struct, frozen=True):
    question: str
    was: Items
    now: Items
    serial: Serial
    saw_notes: bool = False  # on rival items and on a changed source, which only the live page has


class Changes(Struct, frozen=True):
    """What the page sends, and what a marker's file holds."""

    format: Literal[1]
    assignment: str
    class_id: str
    marker: Name
    origin: Name
    items: tuple[ItemsChange, ...]
    marks: tuple[MarkChange, ...]


class Outcome(Enum):
    SAVED = auto()
    AGREED = auto()  # it changes nothing that is there
    CONFLICT = auto()
    REPEATED = auto()  # it, or a later one from the same page, was taken in before
    CHANGED = auto()  # the work is no longer what the marker saw
    UNKNOWN = auto()


@dataclass
class Outcomes:
    marks: dict[str, Outcome] = field(default_factory=dict)  # by answer
    items: dict[str, Outcome] = field(default_factory=dict)  # by question


def take_in(answers: Answers, changes: Changes) -> Outcomes:
    """All of them, or none if the gradebook fails."""
    outcomes = Outcomes()
    by_place: dict[Place, dict[str, MarkChange]] = defaultdict(dict)
    for change in sorted(changes.marks, key=lambda each: each.serial):
        outcomes.marks[change.answer] = Outcome.UNKNOWN
        if answer := answers.by_key.get(change.answer):
            by_place[answer.place][answer.student] = change
    places = {question.label: place for place, question in answers.questions.items()}

    with changing_marks(answers.records) as marks:
        intake = _Intake(answers, marks, changes)
        for edit in changes.items:
            place = places.get(edit.question)
            outcomes.items[edit.question] = intake.items(place, edit) if place else Outcome.UNKNOWN
        for place, by_student in by_place.items():
            outcomes.marks |= intake.marks(place, by_student)
    return outcomes


def fix_scheme(answers: Answers, marks: ManualMarks, place: Place, marker: str) -> Scheme:
    """Ticks must go on meaning what they meant, so the items are stored before the first."""
    if place == WHOLE_WORK or not answers.questions[place].is_written:
        return Scheme()
    if (scheme := marks.log.schemes().get(place)) is None:
        built = answers.questions[place].items
        scheme = Scheme(built, built)
        marks.log.add(place, "", Author(marker), SchemeEdit(scheme))
    return scheme


class _Intake:
    def __init__(self, answers: Answers, marks: ManualMarks, changes: Changes) -> None:
        self._answers, self._marks = answers, marks
        self._marker, self._origin = changes.marker, changes.origin

    def marks(self, place: Place, changes: dict[str, MarkChange]) -> dict[str, Outcome]:
        items = fix_scheme(self._answers, self._marks, place, self._marker).items
        serials, outcomes = self._marks.log.serials(place, changes), {}
        for student, stored in self._marks.read(place, changes).items():
            change, answer = changes[student], self._answers.by_place[place][student]
            if change.serial <= serials.get(student, {}).get(self._origin, 0):
                outcomes[answer.key] = Outcome.REPEATED
            elif self._answers.has_changed(answer, stored, change.version, self._marks):
                outcomes[answer.key] = Outcome.CHANGED
            else:
                outcomes[answer.key] = self._mark(answer, stored, change, items)
        return outcomes

    def _mark(
        self, answer: Answer, stored: StoredMark, change: MarkChange, items: tuple[Item, ...]
    ) -> Outcome:
        outcome, decision = self._reconciled(stored, change, items)
        before, after = stored.decision.given, decision.given
        recorded = stored.recorded or Recorded(decision, stored.manual_score, Version())
        recorded = replace(recorded, decision=decision, version=change.version)
        if after != before:
            recorded = replace(recorded, origin=self._origin)
        is_confirmed = stored.decision.waiting and not decision.waiting
        if is_confirmed or (after.ticks, after.adjustment) != (before.ticks, before.adjustment):
            score = after.score(items, self._answers.points(answer.place))
            recorded = replace(recorded, score=score, marker=self._marker, time=change.serial)

        author = Author(self._marker, self._origin, change.serial)
        if answer.question:
            self._marks.save(answer.place, answer.student, stored, recorded, author)
        else:
            handed_in = self._answers.handed_in(answer)
            self._marks.save_by_hand(answer.student, handed_in, recorded, author)
        return outcome

    def _reconciled(
        self, stored: StoredMark, change: MarkChange, items: tuple[Item, ...]
    ) -> tuple[Outcome, Decision]:
        current, was, now = stored.decision, change.was, change.now
        others = tuple(rival for rival in current.rivals if rival.origin != self._origin)
        last = stored.recorded
        is_own = last and last.origin == self._origin and last.decision.given == current.given
        has_lost_item = set(now.given.ticks) - {item.id for item in items} - set(was.given.ticks)

        if (is_own or current.given == was.given) and not has_lost_item:
            # A marker settles only what they could see.
            unseen = tuple(rival for rival in others if rival not in (*was.rivals, *now.rivals))
            request = now.request or (current.request if current.request != was.request else "")
            rivals = (*now.rivals, *unseen)
            waiting = now.waiting or bool(request or rivals)
            return Outcome.SAVED, Decision(now.given, waiting, request, rivals)

        request = current.request or (now.request if now.request != was.request else "")
        if now.given in (current.given, was.given):
            waiting = current.waiting or bool(request)
            return Outcome.AGREED, Decision(current.given, waiting, request, others)
        rival = Rival(self._marker, self._origin, now.given)
        return Outcome.CONFLICT, Decision(current.given, True, request, (*others, rival))

    def items(self, place: Place, change: ItemsChange) -> Outcome:
        log, built = self._marks.log, self._answers.questions[place].items
        if change.serial <= log.serials(place, [""]).get("", {}).get(self._origin, 0):
            return Outcome.REPEATED
        scheme = fix_scheme(self._answers, self._marks, place, self._marker)
        # A file that comes back a second time repeats the edits that were taken from the first.
        earlier = log.last_scheme_edit(place, self._origin)
        base = earlier.now if earlier and earlier.was == change.was else change.was
        items, rivals = _merged_items(base, change.now, scheme.items, self._marker)

        as_built, kept = scheme.as_built, scheme.rivals
        if change.saw_notes:
            as_built, kept = with_earlier_ids(built, as_built), ()
        edit = SchemeEdit(Scheme(items, as_built, (*kept, *rivals)), change.was, change.now)
        log.add(place, "", Author(self._marker, self._origin, change.serial), edit)
        self._rescore(place, items)
        return Outcome.CONFLICT if rivals else Outcome.SAVED

    def _rescore(self, place: Place, items: tuple[Item, ...]) -> None:
        """Everyone who has ticks, even where their work is held or out of date for now."""
        students = [student for _, student in self._marks.log.latest(place)]
        for student, stored in self._marks.read(place, students).items():
            if not (stored.recorded and stored.decision.given.ticks):
                continue
            score = stored.decision.given.score(items, self._answers.points(place))
            if score == stored.recorded.score:
                continue
            decision = stored.decision
            if stored.manual_score is None:  # the item that it had has been put back
                decision = replace(decision, waiting=bool(decision.request or decision.rivals))
            recorded = replace(stored.recorded, decision=decision, score=score)
            self._marks.save(place, student, stored, recorded, Author(self._marker))


def _merged_items(
    base: tuple[Item, ...], theirs: tuple[Item, ...], current: tuple[Item, ...], marker: str
) -> tuple[tuple[Item, ...], list[RivalItem]]:
    """Item by item. Where both sides changed one, the current one stands."""
    was, wanted, ours = ({item.id: item for item in side} for side in (base, theirs, current))
    items, rivals = [], []
    for name in wanted | ours:
        item = ours.get(name)
        if item == was.get(name):
            item = wanted.get(name)
        elif wanted.get(name) not in (was.get(name), item):
            rivals.append(RivalItem(marker, wanted.get(name) or was[name], name not in wanted))
        if item:
            items.append(item)
    return tuple(items), rivals
