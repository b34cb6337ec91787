"""What a marker decides: a question's items, and the mark that an answer is given.

The gradebook, the marking page and markers' files all store these field names.
"""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

Name = Annotated[str, Meta(min_length=1, max_length=128)]
Words = Annotated[str, Meta(max_length=20_000)]
Points = Annotated[float, Meta(ge=-1e6, le=1e6)]


class Item(Struct, frozen=True):
    """One line of a mark scheme, to tick."""

    id: Name
    points: Points
    text: Words  # for markers alone, since it may give the answer away
    for_students: Words = ""


class RivalItem(Struct, frozen=True):
    """A marker's version of an item that someone else had changed meanwhile."""

    marker: Name
    item: Item
    is_removed: bool


class Scheme(Struct, frozen=True):
    items: tuple[Item, ...] = ()
    as_built: tuple[Item, ...] = ()  # the source's items, to tell when those change
    rivals: tuple[RivalItem, ...] = ()


class Given(Struct, frozen=True):
    """With no ticks and no adjustment, there is no mark."""

    ticks: tuple[Name, ...] = ()
    adjustment: Points | None = None  # what a typed mark adds to the ticks
    comment: Words = ""

    def score(self, items: Sequence[Item], points: float) -> float | None:
        ticked = [item.points for item in items if item.id in self.ticks]
        if not ticked and self.adjustment is None:
            return None
        return round(min(max(sum(ticked) + (self.adjustment or 0), 0.0), points), 4)


class Rival(Struct, frozen=True):
    """A second marker's mark for an answer, kept until a person chooses."""

    marker: Name
    origin: Name
    given: Given


class Decision(Struct, frozen=True):
    given: Given = Given()
    waiting: bool = False
    request: Words = ""  # the reason for a regrade request that is still open
    rivals: tuple[Rival, ...] = ()


class Version(Struct, frozen=True):
    """Which work a decision is about."""

    answer: str = ""  # a digest of the student's cells for the question
    files: str = ""  # a digest of all that they handed in
    auto_score: float | None = None


class Recorded(Struct, frozen=True):
    """A decision as it was saved, with the manual score that it put in nbgrader's table."""

    decision: Decision
    score: float | None
    version: Version
    marker: str = ""  # who gave the mark; a later change to the comment or the items leaves this
    time: int = 0  # when they did, in milliseconds since 1970
    origin: str = ""  # the page that last changed the mark or the comment


def decision_in_force(
    recorded: Recorded | None, manual_score: float | None, comment: str | None, is_flagged: bool
) -> Decision:
    """nbgrader's tables have the last word, since the formgrader may have been used since.

    `comment` is None for a test, where nbgrader keeps none.
    """
    decision = recorded.decision if recorded else Decision()
    comment = decision.given.comment if comment is None else comment
    if not (recorded and is_same_score(recorded.score, manual_score)):
        decision = Decision(Given(adjustment=manual_score))
    waiting = is_flagged or bool(decision.request)
    given = replace(decision.given, comment=comment)
    return Decision(given, waiting, decision.request, decision.rivals if waiting else ())


def is_same_score(first: float | None, second: float | None) -> bool:
    if first is None or second is None:
        return first is second
    return abs(first - second) < 1e-3  # some databases keep only a few digits
