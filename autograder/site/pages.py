"""What is on the site: a start page, a page for each unit, reference pages and downloads."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath
from urllib.parse import quote

from bs4 import Tag
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..course.folder import Course
from ..publish.markup import data_url, linked_markdown
from ..release.bundle import students_zip
from ..release.handout import Files, Handout, Step, heading_of, public_files
from ..release.students_copy import as_file, invitation, link, students_copy
from .addresses import Addresses, Hosting
from .predictions import with_answers_folded
from .rendering import Renderer, blocks_of, live_figures
from .sphinx_site import Page, build_pages
from .standalone import add_first_cell, why_not_alone

_HELP, _HELP_HEADING = "docs/students.md", "For students"
_COVER_TAG = "site-cover"
_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)


@dataclass(frozen=True)
class Offer:
    """The ways to get one notebook. Where it cannot stand alone, `download` is the zip."""

    is_lesson: bool
    title: str
    file_name: str
    page: str
    download: str
    colab: str
    opening: Markup  # its first paragraph


class Site:
    def __init__(self, course: Course, handout: Handout, hosting: Hosting) -> None:
        self._course, self._handout, self._hosting = course, handout, hosting
        self._addresses = Addresses(handout)
        self._renderer = Renderer(handout, self._addresses)
        self._zip = f"{handout.name}.zip"
        reasons = ((step, why_not_alone(step)) for step in handout.steps)
        self.only_in_the_zip = [(step, reason) for step, reason in reasons if reason]
        in_the_zip = [step for step, _ in self.only_in_the_zip]
        self._alone = [step for step in handout.steps if step not in in_the_zip]

    def files(self) -> Files:
        by_page = groupby(self._handout.steps, self._addresses.page_name)
        pages = {name: list(steps) for name, steps in by_page}
        units = [self._unit_page(name, steps) for name, steps in pages.items()]
        reference = list(filter(None, [self._glossary(), self._help(), self._credits()]))
        start = self._start_page(list(pages.values()), reference)
        notebooks = {self._addresses.notebook(step): self._notebook(step) for step in self._alone}
        downloads = notebooks | {self._zip: students_zip(self._handout)}
        return build_pages(start, units, reference) | self._renderer.files | downloads

    def _start_page(self, units: list[list[Step]], reference: list[Page]) -> Page:
        path = PurePosixPath(self._course.settings.lessons, "README.md")
        introduction = _without_title(self._renderer.prose(self._handout.introduction, path))
        cells = (c for s in self._handout.steps if s.is_lesson for c in s.notebook["cells"])
        covers = (cell for cell in cells if _COVER_TAG in cell["metadata"].get("tags", ()))
        rest = _filled(
            "start.html",
            cover=Markup("".join(live_figures(next(covers, {})))),
            units=[[self._offer(step) for step in steps] for steps in units],
            has_help=any(page.name == "help" for page in reference),
            has_colab=bool(self._hosting.colab),
            zip=quote(self._zip),
        )
        return Page("index", _as_text(self._handout.title), introduction + rest)

    def _unit_page(self, name: str, steps: list[Step]) -> Page:
        first, blocks = steps[0], []
        is_one_of_several = not first.is_lesson and len(steps) > 1
        title = first.unit if is_one_of_several else _as_text(first.title)
        if first.is_lesson:
            lesson = with_answers_folded(_without_title(self._renderer.lesson(first)))
            blocks = _filled("lesson.html", offer=self._offer(first)) + lesson
        if assignments := [self._offer(step) for step in steps if not step.is_lesson]:
            blocks += _filled("assignment.html", offers=assignments, page_title=title)
        return Page(name, title, blocks)

    def _glossary(self) -> Page | None:
        path = f"{self._course.settings.lessons}/glossary.md"
        text = self._read(path) if self._course.settings.lessons else ""
        return self._markdown_page("glossary", "Glossary", text, path) if text else None

    def _help(self) -> Page | None:
        text = self._read(_HELP)
        # In another course, a file of that name could be a list of the students.
        is_help = heading_of(text) == _HELP_HEADING
        return self._markdown_page("help", "Help", text, _HELP) if is_help else None

    def _credits(self) -> Page | None:
        notes, licences = [], {}
        for path, content in self._handout.terms.items():
            if not path.endswith("README.md"):
                licences[path] = self._renderer.offer(path)
            elif path != f"{self._course.settings.lessons}/README.md":
                notes += self._renderer.prose(content.decode(errors="replace"), PurePosixPath(path))
        blocks = notes + (_filled("licences.html", licences=licences) if licences else [])
        return Page("credits", "Credits and terms", blocks) if blocks else None

    def _read(self, path: str) -> str:
        found = public_files(self._course, [self._course.root / path])
        return b"".join(found.values()).decode("utf-8-sig", "replace")

    def _markdown_page(self, name: str, title: str, text: str, path: str) -> Page:
        return Page(name, title, _without_title(self._renderer.prose(text, PurePosixPath(path))))

    def _offer(self, step: Step) -> Offer:
        prose = next((cell for cell in step.cells if cell.kind == "markdown"), None)
        blocks = self._renderer.prose(prose.source, step.path, prose.attachments) if prose else []
        opening = next((block.decode_contents() for block in blocks if block.name == "p"), "")
        is_alone, notebook = step in self._alone, quote(self._addresses.notebook(step))
        return Offer(
            is_lesson=step.is_lesson,
            title=_as_text(step.title),
            file_name=step.path.name,
            page=self._addresses.page(step),
            download=notebook if is_alone else quote(self._zip),
            colab=self._hosting.colab + notebook if is_alone and self._hosting.colab else "",
            opening=Markup(opening),
        )

    def _notebook(self, step: Step) -> bytes:
        def new_address(path: str) -> str | None:
            if target := self._handout.step_at(path):
                return self._address_from_afar(target)
            return data_url(path, step.needs[path]) if path in step.needs else None

        onward = ""
        if following := self._handout.after(step):
            onward = invitation(following, self._address_from_afar(following))
            if not (self._hosting.site or self._hosting.colab):
                onward += " Download it from the course site into this notebook's folder first."
        elif self._hosting.site:
            onward = f"Go back to {link('the course site', self._hosting.site)}."
        notebook = students_copy(step, onward, new_address)
        add_first_cell(notebook, step, self._handout.terms)
        return as_file(notebook)

    def _address_from_afar(self, step: Step) -> str:
        """For a link in a notebook that has been taken from the site."""
        if self._hosting.site:
            return self._hosting.site + self._addresses.page(step)
        return self._offer(step).colab or quote(step.path.name)


def _filled(template: str, **values: object) -> list[Tag]:
    return blocks_of(_TEMPLATES.get_template(template).render(values))


def _as_text(heading: str) -> str:
    return blocks_of(linked_markdown(f"# {heading}"))[0].get_text()


def _without_title(blocks: list[Tag]) -> list[Tag]:
    return blocks[1:] if blocks and blocks[0].name == "h1" else blocks
