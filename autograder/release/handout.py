"""All that students may have, for the zip and the site. A file goes in only for a reason here."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import nbformat

from ..cells import Cell, Json
from ..course.assignment import read_cells
from ..course.folder import Course
from ..course.imports import is_named_in
from ..course.lessons import find_lessons, is_public
from ..errors import CannotStart
from .findings import Finding
from .lesson_files import needed_by
from .markers import course_markers
from .units import Unit, find_units

_TERMS = ("LICENSE*", "LICENCE*", "COPYING*", "LICENSES/*")
_HEADING = re.compile(r"\s*# +(.+)")

Files = dict[str, bytes]  # by path in the students' zip


@dataclass(frozen=True)
class Step:
    """A notebook that students open."""

    unit: str
    is_lesson: bool
    path: PurePosixPath  # in the students' zip
    written_as: PurePosixPath  # the path by which other notebooks link to it
    notebook: Json  # a lesson still has its outputs
    needs: Files

    @property
    def cells(self) -> list[Cell]:
        return [Cell.from_json(cell) for cell in self.notebook["cells"]]

    @property
    def title(self) -> str:
        prose = (cell.source for cell in self.cells if cell.kind == "markdown")
        return heading_of(next(prose, "")) or self.written_as.stem


@dataclass(frozen=True)
class Handout:
    name: str  # fit for a folder
    steps: list[Step]
    terms: Files  # licences, and the notes that lie beside the lessons and the data
    left_out: list[Finding]  # what a lesson names, and students may not have
    introduction: str  # the README beside the lessons

    @property
    def title(self) -> str:
        return heading_of(self.introduction) or self.name

    @property
    def files(self) -> Files:
        """Everything but the notebooks."""
        return self.terms | {path: data for step in self.steps for path, data in step.needs.items()}

    def after(self, step: Step) -> Step | None:
        later = self.steps[self.steps.index(step) + 1 :]
        return later[0] if later else None

    def step_at(self, path: str) -> Step | None:
        return next((step for step in self.steps if str(step.written_as) == path), None)


def heading_of(markdown: str) -> str:
    heading = _HEADING.match(markdown)
    return heading[1].strip() if heading else ""


def gather(course: Course, releases: dict[str, Path]) -> Handout:
    """`releases` must be freshly built: that is what proves them free of solutions."""
    steps: list[Step] = []
    left_out: list[Finding] = []
    for unit in find_units(course, releases):
        for lesson in unit.lessons:
            needed = needed_by(lesson, course.root)
            left_out += _private_among(course, needed, lesson)
            steps.append(_lesson(course, unit, lesson, needed))
        if unit.has_assignment:
            steps += _assignment(unit.name, releases[unit.name])
    lessons = [step for step in steps if step.is_lesson]
    beside = [course.root / path for step in lessons for path in (str(step.path), *step.needs)]
    terms = public_files(course, _terms(course, [*beside, *course.shared_files()]))
    introduction = terms.get(f"{course.settings.lessons}/README.md", b"")
    name = Path(course.directory.course_id).name or course.root.name
    return Handout(name, steps, terms, left_out, introduction.decode("utf-8-sig", "replace"))


def public_files(course: Course, paths: Iterable[Path]) -> Files:
    """Those of the files that students may have. One that holds a solution stops everything."""
    public = sorted(path for path in set(paths) if path.is_file() and is_public(course, path))
    for path in public:
        _refuse_solutions(course, path)
    return {course.show(path): path.read_bytes() for path in public}


def _lesson(course: Course, unit: Unit, lesson: Path, needed: set[Path]) -> Step:
    _refuse_solutions(course, lesson)
    path = written_as = PurePosixPath(course.show(lesson))
    if lesson.name in {notebook.name for notebook in course.notebooks(unit.name)}:
        path = path.with_stem(f"{path.stem}-lesson")
    # A mere link to another lesson must not bring in a unit that is being kept back.
    code = "\n".join(cell.source for cell in read_cells(lesson)[0] if cell.kind == "code")
    linked = {other for other in find_lessons(course) if not is_named_in(code, other)}
    needs = public_files(course, needed - linked - {lesson})
    return Step(unit.name, True, path, written_as, _read_notebook(lesson), needs)


def _assignment(name: str, release: Path) -> Iterator[Step]:
    place, notebooks = PurePosixPath("release", name), sorted(release.glob("*.ipynb"))
    others = (path for path in sorted(release.rglob("*")) if path not in notebooks)
    needs = {
        str(place / path.relative_to(release).as_posix()): path.read_bytes()
        for path in others
        if path.is_file()
    }
    for notebook in notebooks:
        path = place / notebook.name
        yield Step(name, False, path, path, _read_notebook(notebook), needs)


def _read_notebook(path: Path) -> Json:
    with warnings.catch_warnings(action="ignore"):
        notebook = nbformat.convert(nbformat.reader.reads(path.read_text("utf-8-sig")), 4)
    return dict(json.loads(json.dumps(notebook)))


def _private_among(course: Course, needed: set[Path], lesson: Path) -> Iterator[Finding]:
    releases = [course.release(name) for name in course.assignments()]
    for path in sorted(needed):
        if not (is_public(course, path) or any(map(path.is_relative_to, releases))):
            problem = f"It names {course.show(path)}, which is private and was left out."
            cure = f"If students need that file, move it into {course.settings.lessons}/."
            yield Finding(course.show(lesson), "", problem, cure)


def _refuse_solutions(course: Course, path: Path) -> None:
    cells = read_cells(path)[0] if path.suffix == ".ipynb" else []
    # The whole file too, since the site shows a lesson's outputs.
    text = "\n".join([*(cell.source for cell in cells), path.read_text("utf-8", errors="replace")])
    is_marked = any(m.begin in text and m.end in text for m in course_markers(course.config))
    if is_marked or any(cell.is_answer for cell in cells):
        raise CannotStart(
            f"{course.show(path)} would go out with the lessons, and it holds a solution, a hidden "
            "test or an answer cell. Nothing was written. Move it away, or take those parts out."
        )


def _terms(course: Course, files: list[Path]) -> Iterator[Path]:
    for pattern in _TERMS:
        yield from course.root.glob(pattern)
    for folder in {path.parent for path in files} - {course.root}:
        for pattern in (*_TERMS, "README*"):
            yield from folder.glob(pattern)
