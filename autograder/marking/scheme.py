"""Reads a mark scheme's "1 point: ..." lines as items, and finds their words for students."""

import hashlib
import re
import tomllib

import msgspec
from msgspec.structs import replace

from ..course.folder import Course
from ..errors import CannotStart
from ..gradebook.decisions import Item, Scheme

WORDING_FILE = "marking.toml"
Wording = dict[str, str]  # from the opening words of an item to what students see for it

_BULLET = re.compile(r"(?:[-*+]|\d+[.)])\s+")
_ITEM = re.compile(
    r"\**(?P<points>[-+−]?(?:\d{1,4}(?:[.,]\d+)?|\.\d+)) ?(?:point|pt|mark)s?\**"
    r"(?:, (?P<label>[^:]{1,80}))?:\**\s*(?P<text>\S.*)",
    re.IGNORECASE,
)


def parse_scheme(lines: list[str], wording: Wording) -> tuple[tuple[Item, ...], str]:
    """The items, and the rest of the scheme as markdown."""
    items: list[Item] = []
    guidance, is_in_item = [], False
    for line in lines:
        text = line.strip()
        bullet = _BULLET.match(text)
        if match := _ITEM.match(text, bullet.end() if bullet else 0):
            points = float(match["points"].replace(",", ".").replace("−", "-"))
            label = f"{match['label']}: " if match["label"] else ""
            items.append(Item(str(len(items) + 1), points, label + match["text"]))
            is_in_item = True
        elif is_in_item and text and (line[0].isspace() or not bullet):
            items[-1] = replace(items[-1], text=f"{items[-1].text} {text}")
        else:
            guidance.append(line)
            is_in_item = False
    worded = (replace(item, for_students=_words_for(item, wording)) for item in items)
    return tuple(worded), "\n".join(guidance).strip()


def _words_for(item: Item, wording: Wording) -> str:
    openings = [opening for opening in wording if item.text.startswith(opening)]
    return wording[max(openings, key=len)] if openings else ""


def read_wording(course: Course, assignment: str) -> dict[str, Wording]:
    """By question."""
    path = course.root / WORDING_FILE
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
        return msgspec.convert(tables.get(assignment, {}), dict[str, Wording])
    except (ValueError, msgspec.ValidationError) as error:
        raise CannotStart(f"{WORDING_FILE} cannot be read ({error}). Mend it.") from None


def with_earlier_ids(built: tuple[Item, ...], earlier: tuple[Item, ...]) -> tuple[Item, ...]:
    """An item that stands for an earlier one takes its id, and so its ticks."""
    if [item.text for item in built] == [item.text for item in earlier]:
        return tuple(replace(new, id=old.id) for new, old in zip(built, earlier, strict=True))
    ids, texts = {item.text: item.id for item in earlier}, {item.text for item in built}
    dropped = [item.id for item in earlier if item.text not in texts]
    if len(dropped) != sum(item.text not in ids for item in built):
        dropped = []  # items came or went, so which were only reworded cannot be told
    items = []
    for item in built:
        name = ids.pop(item.text, "") or (dropped.pop(0) if dropped else _new_id(item))
        items.append(replace(item, id=name))
    return tuple(items)


def _new_id(item: Item) -> str:
    return f"{item.id}-{hashlib.sha256(item.text.encode()).hexdigest()[:8]}"


def revision(scheme: Scheme, built: tuple[Item, ...]) -> tuple[Item, ...] | None:
    """The items to offer, if the source's have changed since marking began."""
    if (built := with_earlier_ids(built, scheme.as_built)) == scheme.as_built:
        return None
    words = {item.id: item.for_students for item in scheme.items}
    worded = (replace(i, for_students=i.for_students or words.get(i.id, "")) for i in built)
    from_source = {item.id for item in (*scheme.as_built, *built)}
    return (*worded, *(item for item in scheme.items if item.id not in from_source))
