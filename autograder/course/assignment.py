"""An assignment as it was built: its released notebooks, recorded tests and support files."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

import nbformat
from nbgrader.api import Gradebook, MissingEntry, Notebook

from ..cells import Cell, Json, language
from ..errors import CannotStart
from ..words import command
from .checks import checks_file, is_checks_file, key_cell, question_in, solutions_digest
from .folder import Course
from .imports import is_named_in, reached_from
from .titles import question_titles


@dataclass(frozen=True)
class Master:
    """One notebook. `cells` are as released; `recorded` has locked cells' full text, by id."""

    name: str
    cells: tuple[Cell, ...]
    recorded: dict[str, str]
    metadata: Json

    @property
    def kernelspec(self) -> Json:
        return dict(self.metadata.get("kernelspec", {}))

    @property
    def is_python(self) -> bool:
        return language(self.kernelspec) == "python"

    def without_hidden_tests(self) -> "Master":
        return replace(self, recorded={name: c.source for name, c in self.by_grade_id.items()})

    def in_full(self, cell: Cell) -> Cell:
        return self._full[cell.grade_id] if cell.is_locked else cell

    @cached_property
    def _full(self) -> dict[str, Cell]:
        locked = (cell for cell in self.cells if cell.is_locked)
        return {c.grade_id: replace(c, source=self.recorded[c.grade_id]) for c in locked}

    @cached_property
    def hidden_lines(self) -> dict[str, tuple[int, int]]:
        """For each cell with a hidden part: its first and last line, as IPython numbers them."""
        spans = {}
        for name, full in self._full.items():
            shown = self.by_grade_id[name].lines
            if full.kind == "code" and len(full.lines) > len(shown):
                lines = enumerate(full.source.lstrip("\n").split("\n"), 1)
                numbers = [number for number, line in lines if line.strip()]
                before = len(os.path.commonprefix([full.lines, shown]))
                after = len(os.path.commonprefix([full.lines[::-1], shown[before:][::-1]]))
                spans[name] = numbers[before], numbers[-1 - after]
        return spans

    @cached_property
    def examined(self) -> dict[str, str]:
        """The tests that the examiner judges, each with the function that it is about."""
        if not checks_file(self.cells):
            return {}
        tests = (cell.grade_id for cell in self.cells if cell.is_test)
        return {test: name for test in tests if (name := question_in(self.recorded[test]))}

    @cached_property
    def titles(self) -> dict[str, str]:
        return question_titles(self.cells)

    @cached_property
    def by_grade_id(self) -> dict[str, Cell]:
        return {cell.grade_id: cell for cell in self.cells if cell.grade_id}


@dataclass(frozen=True)
class Assignment:
    name: str
    source: Path
    masters: tuple[Master, ...]
    support: dict[str, bytes]
    students_own: dict[str, bytes]  # the instructor's versions of `exclude_overwriting` files
    withheld: tuple[str, ...]  # the support files that are not in the release

    @cached_property
    def fingerprint(self) -> str:
        """Changes with whatever can change a mark, and not with the wording of a prompt."""
        digest = hashlib.sha256()
        for master in self.masters:
            cells = [
                (c.grade_id, c.points, master.in_full(c).source if c.kind == "code" else "")
                for c in master.cells
                if c.kind == "code" or c.is_graded
            ]
            digest.update(json.dumps([master.name, master.kernelspec.get("name"), cells]).encode())
            if master.examined:  # the expected values come from the solutions
                digest.update(self._built_from(master).encode())
        support = {name: data for name, data in self.support.items() if not is_checks_file(name)}
        return digest.hexdigest() + fingerprint_files(support)

    def _built_from(self, master: Master) -> str:
        with suppress(KeyError, ValueError):
            return str(json.loads(self.support[checks_file(master.cells)])["solutions"])
        return ""

    def require_solutions_as_built(self) -> None:
        """Or a solution that is half edited would set everyone's expected values."""
        for master in (master for master in self.masters if master.examined):
            if solutions_digest(self.solution(master)) != self._built_from(master):
                raise CannotStart(
                    f"A solution in {master.name}.ipynb has changed since the last build, and the "
                    f"marks come from the solutions. Run {command('autograder build', self.name)}."
                )

    @cached_property
    def key_cells(self) -> dict[str, list[tuple[str, str]]]:
        """What the examiner runs for each notebook: its solutions, and its tests as built."""
        keys = {}
        for master in (master for master in self.masters if master.examined):
            solutions = answers_in(self.solution(master))
            cells = (master.in_full(cell) for cell in master.cells if cell.kind == "code")
            solved = (replace(c, source=solutions.get(c.grade_id, c.source)) for c in cells)
            keys[master.name] = list(map(key_cell, solved))
        return keys

    @cached_property
    def hidden_files(self) -> tuple[str, ...]:
        """What was kept back for the hidden tests, and not just handed out some other way."""
        shown = "\n".join(cell.source for master in self.masters for cell in master.cells)
        tests = "\n".join(text for master in self.masters for text in master.recorded.values())
        texts = {PurePosixPath(name): "" for name in self.withheld}
        for module in (path for path in texts if path.suffix == ".py"):
            texts[module] = self.support[str(module)].decode(errors="replace")
        return tuple(str(p) for p in reached_from(tests, texts) if not is_named_in(shown, p))

    @property
    def points(self) -> float:
        return sum(cell.points for master in self.masters for cell in master.cells)

    @property
    def solution_files(self) -> dict[str, bytes]:
        return self.support | self.students_own

    def label(self, notebook: str, question: str) -> str:
        return question if len(self.masters) == 1 else f"{notebook}/{question}"

    def edited_since_build(self) -> list[str]:
        """Tests whose source differs from what was recorded. Generated ones always would."""
        return [
            cell.grade_id
            for master in self.masters
            if (self.source / f"{master.name}.ipynb").exists()
            for cell in self.solution(master)
            if cell.is_test
            and "AUTOTEST" not in cell.source
            and (cell.source, cell.points)
            != (
                master.recorded.get(cell.grade_id),
                master.by_grade_id.get(cell.grade_id, cell).points,
            )
        ]

    def solution(self, master: Master) -> list[Cell]:
        return read_cells(self.source / f"{master.name}.ipynb")[0]


class NotBuilt(CannotStart):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} has not been built. Run {command('autograder build', name)}.")


class ReleaseLost(CannotStart):
    pass


def answers_in(cells: list[Cell]) -> dict[str, str]:
    return {cell.grade_id: cell.source for cell in cells if cell.is_answer}


def fingerprint_files(files: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(f"{name!a} {len(content)} ".encode())
        digest.update(content)
    return digest.hexdigest()


def read_cells(path: Path) -> tuple[list[Cell], Json]:
    """The cells and metadata of one of the instructor's notebooks."""
    try:
        notebook = nbformat.convert(nbformat.reader.reads(path.read_bytes()), 4)
        return [Cell.from_json(cell) for cell in notebook.cells], dict(notebook.metadata)
    except (OSError, ValueError, AttributeError, KeyError, nbformat.ValidationError) as error:
        raise CannotStart(f"{path} cannot be read as a notebook. Mend or remove it.") from error


def load_assignment(course: Course, gradebook: Gradebook, name: str) -> Assignment:
    try:
        notebooks = gradebook.find_assignment(name).notebooks
    except MissingEntry:
        notebooks = []
    if not notebooks:
        raise NotBuilt(name)
    release = course.release(name)
    masters = [master for notebook in notebooks if (master := _master(release, notebook))]
    if len(masters) < len(notebooks):
        raise ReleaseLost(
            f"{course.show(release)} is missing, or is not what was last built. Put it back. Or "
            f"run {command('autograder build', name)}, which releases the source as it is now."
        )

    source, paths = course.source(name), course.support_files(name)
    support = {path.relative_to(source).as_posix(): path.read_bytes() for path in paths}
    for file in filter(None, (checks_file(master.cells) for master in masters)):
        with suppress(FileNotFoundError):  # `check` may have written a newer one beside the source
            support[file] = (release / file).read_bytes()
    excluded = {Path(p).as_posix() for p in course.autograde.exclude_overwriting.get(name, [])}
    students_own = {file: support.pop(file) for file in excluded & set(support)}
    withheld = tuple(file for file in support if not (release / file).exists())
    return Assignment(name, source, tuple(masters), support, students_own, withheld)


def _master(release: Path, notebook: Notebook) -> Master | None:
    """None if the release and the gradebook do not come from the same build."""
    path = release / f"{notebook.name}.ipynb"
    if not path.exists():
        return None
    cells, metadata = read_cells(path)
    recorded = {cell.name: cell.source for cell in notebook.source_cells}
    points = {cell.name: cell.max_score for cell in (*notebook.grade_cells, *notebook.task_cells)}
    if {cell.grade_id for cell in cells if cell.is_answer or cell.is_locked} != set(recorded):
        return None
    if {cell.grade_id: cell.points for cell in cells if cell.is_graded} != points:
        return None
    return Master(notebook.name, tuple(cells), recorded, metadata)
