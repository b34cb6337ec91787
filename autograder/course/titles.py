"""What students know each question as: the heading above it."""

import re
from collections import Counter
from collections.abc import Iterable

from ..cells import Cell

_HEADING = re.compile(r"^(?:#{1,6} +(.+?)[ #]*$|\*\*((?:Question|Exercise|Problem) .+?)\*\*)", re.M)
_NAMES_A_QUESTION = re.compile(r"(?i)question|exercise|q?\d")
_POINTS = re.compile(r"\s*[(\[]\s*(\d+(?:\.\d+)?) (?:points?|marks?|pts?)\b[^)\]]*[)\]]\.?")


def headings(cells: Iterable[Cell]) -> list[str]:
    """For each cell, the last heading in it or above it."""
    found = [""]
    for cell in cells:
        is_prose = cell.kind == "markdown" and not cell.is_answer
        own = _HEADING.findall(re.sub(r"(?s)```.*?```", "", cell.source)) if is_prose else []
        found.append("".join(own[-1]) if own else found[-1])
    return found[1:]


def without_points(heading: str) -> str:
    return _POINTS.sub("", heading).replace("`", "").replace("*", "").strip()


def points_in(heading: str) -> float | None:
    stated = _POINTS.search(heading)
    return float(stated[1]) if stated else None


def question_titles(cells: tuple[Cell, ...] | list[Cell]) -> dict[str, str]:
    """By the id of each cell that is worth marks. The id is added where a heading is shared."""
    found = headings(cells)
    # The notebook's own title says nothing of any one question.
    own = ["" if each == found[0] and not _NAMES_A_QUESTION.match(each) else each for each in found]
    pairs = zip(cells, map(without_points, own), strict=True)
    titles = {cell.grade_id: title for cell, title in pairs if cell.points}
    uses = Counter(titles.values())
    return {
        name: title if title and uses[title] == 1 else f"{title} ({name})" if title else name
        for name, title in titles.items()
    }
