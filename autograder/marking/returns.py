"""Markers' files as they come back, and how the markers compare."""

import json
import statistics
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from ..errors import CannotStart
from ..gradebook.decisions import Given
from ..gradebook.manual_marks import reading_marks
from ..limits import MARKS_FILE_MB, MB
from ..words import count_points, number
from .answers import Answers
from .changes import Changes


def read_marks_file(path: Path, answers: Answers) -> Changes:
    with path.open("rb") as file:
        content = file.read(MARKS_FILE_MB * MB + 1)
    cure = "Ask the marker to press Save marks, and to send the .json file that it makes."
    if content.lstrip()[:1] == b"<":
        raise CannotStart(f"{path} is a web page, which holds no marks. {cure}")
    if len(content) > MARKS_FILE_MB * MB:
        raise CannotStart(f"{path} is over {MARKS_FILE_MB} MB, so it is no file of marks. {cure}")
    try:
        changes = msgspec.json.decode(content.decode(json.detect_encoding(content)), type=Changes)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise CannotStart(f"{path} cannot be read as marks ({str(error)[:200]}). {cure}") from None
    if changes.assignment != (assignment := answers.assignment.name):
        raise CannotStart(f"{path} holds marks for {changes.assignment[:80]}, not {assignment}.")
    if changes.class_id != answers.class_id:
        raise CannotStart(f"{path} holds marks for another class's {assignment}.")
    return changes


@dataclass
class Comparison:
    scores: dict[tuple[str, str], list[float]] = field(default_factory=dict)  # question, marker
    conflicts: list[tuple[str, str]] = field(default_factory=list)  # who, and the two sides

    def means(self) -> list[tuple[str, str, int, float]]:
        return [(*key, len(each), statistics.fmean(each)) for key, each in self.scores.items()]


def compare_markers(answers: Answers) -> Comparison:
    comparison = Comparison()
    with reading_marks(answers.records) as marks:
        schemes = marks.log.schemes()
        for place, by_student in answers.by_place.items():
            label, points = answers.label(place), answers.points(place)
            items = schemes[place].items if place in schemes else ()
            for rival_item in schemes[place].rivals if place in schemes else ():
                item = rival_item.item
                wish = (
                    "removed" if rival_item.is_removed else f"made {count_points(item.points)} of"
                )
                said = (
                    f'{rival_item.marker} {wish} "{item.text[:60]}", which was also changed here.'
                )
                comparison.conflicts.append((f"The items of {label}", said))

            for student, stored in marks.read(place, by_student).items():
                marker = (stored.recorded and stored.recorded.marker) or "formgrader"
                if stored.manual_score is not None and not stored.decision.waiting:
                    comparison.scores.setdefault((label, marker), []).append(stored.manual_score)
                if rivals := stored.decision.rivals:
                    sides = [_side(marker, stored.decision.given, stored.manual_score)]
                    sides += [
                        _side(r.marker, r.given, r.given.score(items, points)) for r in rivals
                    ]
                    who = by_student[student].result.who
                    comparison.conflicts.append((who, f"[{label}] {'; '.join(sides)}."))
    return comparison


def _side(marker: str, given: Given, score: float | None) -> str:
    said = f"{marker} gave {number(score)}" if score is not None else "one side has no mark"
    return f'{said}, with "{given.comment[:60]}"' if given.comment else said
