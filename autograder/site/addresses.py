"""Where each thing is on the site, and where the site is on the web."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from ..errors import CannotStart
from ..release.handout import Handout, Step

_OWN_PAGES = ("index", "search", "genindex", "glossary", "help", "credits")
_GITHUB = re.compile(
    r"(?:(?:https?://)?(?:www\.)?github\.com/)?(?P<repository>[\w-]+/[\w.-]+?)(?:\.git)?"
    r"(?:/(?:tree|blob)/(?P<folder>[^\s?#]+?))?/?"
)


@dataclass(frozen=True)
class Hosting:
    """Each ends in a slash, or is empty where the teacher has not said."""

    site: str = ""
    colab: str = ""

    @classmethod
    def from_options(cls, url: str | None, github: str | None) -> "Hosting":
        site = colab = ""
        if url:
            if not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", url):
                raise CannotStart(
                    f"--url needs the site's whole address, as in https://example.edu/course/, "
                    f"and not {url}."
                )
            site = _quoted(url.removesuffix("index.html").rstrip("/")) + "/"
        if github:
            if not (place := _GITHUB.fullmatch(github)):
                raise CannotStart(
                    "--github needs the address of the folder on GitHub that will hold the site, "
                    f"as in https://github.com/NAME/REPOSITORY/tree/main, and not {github}."
                )
            files = _quoted(f"{place['repository']}/blob/{place['folder'] or 'main'}")
            colab = f"https://colab.research.google.com/github/{files}/"
        return cls(site, colab)


def _quoted(address: str) -> str:
    return quote(address, safe=":/%")


class Addresses:
    def __init__(self, handout: Handout) -> None:
        self._names: dict[str, str] = {}
        for step in handout.steps:
            # An assignment shares the page of its unit's last lesson.
            earlier = [other for other in handout.steps if str(other.path) in self._names]
            if not step.is_lesson and earlier and earlier[-1].unit == step.unit:
                self._names[str(step.path)] = self.page_name(earlier[-1])
                continue
            name = re.sub(r"\W+", "-", step.unit.lower()).strip("-_") or "unit"
            while name in (*_OWN_PAGES, *self._names.values()):
                name += "-2"
            self._names[str(step.path)] = name

    def page_name(self, step: Step) -> str:
        return self._names[str(step.path)]

    def page(self, step: Step) -> str:
        return quote(f"{self.page_name(step)}.html") + ("" if step.is_lesson else "#assignment")

    def notebook(self, step: Step) -> str:
        return f"notebooks/{self.page_name(step)}/{step.path.name}"
