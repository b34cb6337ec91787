"""Puts the answer to each "Predict before you run" behind a click."""

import re
from itertools import groupby

from bs4 import Tag

from .rendering import blocks_of, has_class

_QUESTION = "Predict before you run"
_HEADING = re.compile(r"h[1-6]")
_FOLD = '<details class="answer"><summary>Show the answer, and read on</summary></details>'


def with_answers_folded(blocks: list[Tag]) -> list[Tag]:
    folded = []
    for _, between_headings in groupby(blocks, lambda block: bool(_HEADING.fullmatch(block.name))):
        folded += _fold(list(between_headings))
    return folded


def _fold(blocks: list[Tag]) -> list[Tag]:
    """All that follows the question's code goes in, since the text goes on to discuss it."""
    is_asked = has_code = False
    for index, block in enumerate(blocks):
        if block.name == "p" and block.get_text().startswith(_QUESTION):
            block["class"] = "predict"
            is_asked = True
        elif is_asked and has_class(block, "highlight"):
            has_code = True
        elif has_code or (is_asked and has_class(block, "result")):
            (fold,) = blocks_of(_FOLD)
            for inner in _fold(blocks[index:]):
                fold.extend([inner, "\n"])  # or search would join their words
            return [*blocks[:index], fold]
    return blocks
