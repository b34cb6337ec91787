"""Guesses which earlier cells make the plots and output that a written answer speaks of."""

import re
from dataclasses import dataclass, field

from ..course.assignment import Master
from ..likeness import likeness, profiles

HEADING = re.compile(r"(?m)^#{1,6} +(.+)")
# What a prompt could call a section: "question 2", or two long words such as "residual plot".
_NAME = re.compile(r"\b(?=((?:question|exercise|problem|task) \d+|\w{6,} \w{4,})\b)")
# Beside the likeness of two texts, which is from 0 to 1.
_FOR_BEING_NAMED, _FOR_BEING_NEAREST = 0.3, 0.15


@dataclass
class _Section:
    title: str
    text: str = ""
    code: list[int] = field(default_factory=list)


def evidence_slots(master: Master, slot: int, prompt: str, expected: str) -> list[int]:
    """Indexes of the master's cells, by how well their section matches the question."""
    sections = _sections(master, slot)
    question, *others = profiles([f"{prompt}\n{expected}", *(each.text for each in sections)])
    named, scores = set(_NAME.findall(HEADING.sub("", prompt).casefold())), []
    for distance, (section, profile) in enumerate(zip(sections[::-1], others[::-1], strict=True)):
        score = likeness(question, profile) + _FOR_BEING_NEAREST / (1 + distance) ** 2
        is_named = named & set(_NAME.findall(section.title.casefold()))
        scores.append((score + (_FOR_BEING_NAMED if is_named else 0), section.code))
    return [index for _, code in sorted(scores, reverse=True) for index in reversed(code)]


def _sections(master: Master, stop: int) -> list[_Section]:
    sections = [_Section("")]
    for index, cell in enumerate(master.cells[:stop]):
        if cell.is_test or cell.is_task or (cell.is_answer and cell.kind != "code"):
            continue
        if cell.kind == "code":
            sections[-1].code.append(index)
        elif headings := HEADING.findall(cell.source):
            sections.append(_Section(headings[-1]))
        sections[-1].text += f"{cell.source}\n"
    return sections
