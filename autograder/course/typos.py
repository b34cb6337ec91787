"""Finds settings in nbgrader_config.py that nothing would read, which traitlets passes over."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from traitlets import TraitError, TraitType, Type
from traitlets.config import Config, Configurable
from traitlets.config.loader import LazyConfigValue

from .settings import Autograder

Traits = dict[str, "TraitType[object, object]"]


@dataclass(frozen=True)
class Typo:
    message: str
    stops: bool  # False where it may be a plugin's, or one that nbgrader has since dropped


def find_typos(config: Config) -> list[Typo]:
    if any(_typos(config, _sections(), "c")):
        # Their settings are allowed too, and they are slow to import.
        import nbgrader.server_extensions.formgrader.formgrader  # noqa: F401
    return list(_typos(config, _sections(), "c"))


def _sections() -> dict[str, list[type[Configurable]]]:
    """For each section's name, every class that reads it."""
    readers, waiting = defaultdict(list), [Configurable, Autograder]
    while waiting:
        kind = waiting.pop()
        waiting += kind.__subclasses__()
        for name in kind.section_names():
            readers[name].append(kind)
    return dict(readers)


def _settings(readers: Iterable[type[Configurable]]) -> Traits:
    return {name: t for kind in readers for name, t in kind.class_traits(config=True).items()}


def _typos(
    config: Config, sections: dict[str, list[type[Configurable]]], path: str
) -> Iterator[Typo]:
    own = path.rpartition(".")[2]
    settings = _settings(sections.get(own, []))
    for name, value in config.items():
        place = f"{path}.{name}"
        if name in sections and isinstance(value, Config):
            yield from _typos(value, sections, place)
        elif name in settings:
            yield from _wrong_type(place, settings[name], value)
        elif path == "c" or isinstance(value, Config):
            if value:  # merely looking a section up makes an empty one
                yield _unknown(place, [f"{path}.{near}" for near in _nearest(name, sections)])
        else:
            near = [f"{path}.{near}" for near in _nearest(name, settings)]
            typo = _unknown(place, near or _elsewhere(name, sections))
            yield Typo(typo.message, typo.stops or own == Autograder.__name__)


def _nearest(name: str, known: Iterable[str]) -> list[str]:
    by_lower_case = {each.lower(): each for each in known}
    matches = difflib.get_close_matches(name.lower(), by_lower_case, 1, cutoff=0.8)
    starts = [each for each in by_lower_case if len(name) > 3 and each.startswith(name.lower())]
    return [by_lower_case[match] for match in matches or starts]


def _elsewhere(name: str, sections: dict[str, list[type[Configurable]]]) -> list[str]:
    """A right name in the wrong section."""
    likely = (Autograder.__name__, "CourseDirectory", "Execute", "LimitOutput", "Exchange")
    return [f"c.{each}.{name}" for each in likely if name in _settings(sections[each])]


def _unknown(place: str, meant: list[str]) -> Typo:
    if meant:
        return Typo(f"{place} is not a setting. Did you mean {meant[0]}?", stops=True)
    return Typo(f"{place} is not a setting that we know, so it may do nothing.", stops=False)


def _wrong_type(place: str, trait: "TraitType[object, object]", value: object) -> Iterator[Typo]:
    # A class's name would be imported to check it, and a lazy value is an `append` or the like.
    if (
        isinstance(value, LazyConfigValue)
        or isinstance(trait, Type)
        or not hasattr(trait, "validate")
    ):
        return
    try:
        if not (value is None and trait.allow_none):
            trait.validate(Configurable(), value)
    except TraitError:
        least = getattr(trait, "min", None)
        wanted = trait.info() + (f", {least:g} or more" if least and least > 0 else "")
        yield Typo(f"{place} cannot be {value!r}. It must be {wanted}.", stops=True)
