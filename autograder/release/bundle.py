"""Everything that students get, in one zip. A file goes in only for a reason given here."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from ..archives import zipped
from ..course.assignment import read_cells
from ..course.folder import Course
from ..course.imports import imported_in
from ..course.lessons import find_lessons, is_public
from ..errors import CannotStart
from .findings import Finding
from .lesson_files import needed_by
from .markers import course_markers
from .stale import files_under

_TERMS = ("LICENSE*", "LICENCE*", "COPYING*", "LICENSES/*")
# PyPI's names and conda-forge's. They can differ, so any other package comes through pip.
_ON_CONDA_FORGE = {"matplotlib": "matplotlib-base"} | {
    name: name for name in ("jupyterlab", "datascience", "ipywidgets", "numpy", "pandas", "scipy")
}
_README = """\
# {title}

Install once, in this folder, with conda:

    conda env create -f environment.yml
    conda activate {environment}

or with Python 3.11 or later (on Windows, the second line is `.venv\\Scripts\\activate`):

    python3 -m venv .venv
    source .venv/bin/activate
    pip install -r requirements.txt

Each time you work, activate the environment as above and run `jupyter lab` in this folder.

{lessons}- The assignments are in `release/`, one folder each. Keep a folder's files together.
- To hand in, choose Kernel > Restart Kernel and Run All Cells, save, and upload the notebook
  (the `.ipynb` file) where your teacher asks.
- Unzip any later copy of this bundle somewhere new, or it will replace your work.
"""


@dataclass(frozen=True)
class Bundle:
    files: dict[str, bytes]
    lessons: int
    left_out: list[Finding]  # what a lesson names, and students may not have
    not_from_source: list[Path]  # put into release/ by hand

    def zipped(self, top_folder: str) -> bytes:
        return zipped({f"{top_folder}/{name}": self.files[name] for name in sorted(self.files)})


def title(course: Course) -> str:
    return Path(course.directory.course_id).name or course.root.name


def students_bundle(course: Course, releases: dict[str, Path]) -> Bundle:
    """`releases` must be freshly built: that is what proves them free of solutions."""
    lessons = [path for path in find_lessons(course) if is_public(course, path)]
    lessons_folder = course.settings.lessons
    public, left_out = set(lessons), []
    for lesson in lessons:
        for path in sorted(needed_by(lesson, course.root)):
            if is_public(course, path):
                public.add(path)
            elif not any(path.is_relative_to(course.release(n)) for n in course.assignments()):
                problem = f"It names {course.show(path)}, which is private and was left out."
                cure = f"If students need that file, move it into {lessons_folder}/."
                left_out.append(Finding(course.show(lesson), "", problem, cure))
    for path in sorted(public):
        _refuse_solutions(course, path)
    public |= set(_terms(course, {*public, *course.shared_files()}))
    files = {course.show(path): path.read_bytes() for path in public}
    for name, folder in releases.items():
        files |= _released(folder, f"release/{name}")

    code_folders = {path.parent for path in public if path.suffix in (".ipynb", ".py")}
    packages = _packages([*code_folders, *releases.values()])
    environment = f"{canonicalize_name('-'.join(title(course).split()))}-student"
    where = f"- The lessons are in `{lessons_folder}/`.\n" if lessons else ""
    written = {
        "README.md": _README.format(title=title(course), environment=environment, lessons=where),
        "requirements.txt": "".join(f"{name}\n" for name in packages),
        "environment.yml": _conda_environment(environment, packages),
    }
    files |= {name: text.encode() for name, text in written.items()}
    extras = [
        course.release(name) / path
        for name, folder in releases.items()
        for path in sorted(files_under(course.release(name)) - files_under(folder))
    ]
    return Bundle(files, len(lessons), left_out, extras)


def _refuse_solutions(course: Course, path: Path) -> None:
    cells = read_cells(path)[0] if path.suffix == ".ipynb" else []
    text = "\n".join(cell.source for cell in cells) or path.read_text("utf-8", errors="replace")
    is_marked = any(m.begin in text and m.end in text for m in course_markers(course.config))
    if is_marked or any(cell.is_answer for cell in cells):
        raise CannotStart(
            f"{course.show(path)} would go out with the lessons, and it holds a solution, a hidden "
            "test or an answer cell. No zip was written. Move it away, or take those parts out."
        )


def _terms(course: Course, files: set[Path]) -> Iterator[Path]:
    """The course's licences, and the notes that lie beside its lessons and data."""
    found = [path for pattern in _TERMS for path in course.root.glob(pattern)]
    for folder in {path.parent for path in files} - {course.root}:
        found += [path for pattern in (*_TERMS, "README*") for path in folder.glob(pattern)]
    return (path for path in found if path.is_file() and is_public(course, path))


def _released(folder: Path, place: str) -> dict[str, bytes]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {f"{place}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in paths}


def _packages(folders: list[Path]) -> list[str]:
    owners = metadata.packages_distributions()
    modules = {name.partition(".")[0] for folder in folders for name in imported_in(folder)}
    modules -= {*sys.stdlib_module_names, "autograder"}
    names = {canonicalize_name(name) for module in modules for name in owners.get(module, ())}
    return sorted({"jupyterlab", *names})


def _conda_environment(name: str, packages: list[str]) -> str:
    lines = [f"name: {name}", "channels:", "  - conda-forge", "  - nodefaults", "dependencies:"]
    lines += ["  - python>=3.11"]
    lines += [f"  - {_ON_CONDA_FORGE[p]}" for p in packages if p in _ON_CONDA_FORGE]
    if others := [package for package in packages if package not in _ON_CONDA_FORGE]:
        lines += ["  - pip", "  - pip:", *(f"      - {package}" for package in others)]
    return "\n".join([*lines, ""])
