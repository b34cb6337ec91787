"""Whether release/ holds what `build` would put there now."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from ..archives import CLUTTER
from ..cells import Cell, Json
from ..course.folder import Course
from ..files import files_in
from ..words import command
from .findings import Finding, cell_place


def stale_files(course: Course, name: str, fresh: Path) -> Iterator[Finding]:
    release = course.release(name)
    old, new = files_under(release), files_under(fresh)
    cure = f"Run {command('autograder build', name)}."
    for file in sorted(old | new):
        place, problem = "", ""
        if file not in old:
            problem = "It is missing, so the release is stale."
        elif file not in new:
            problem = "It is not in the source, so the release is stale."
        elif file.suffix == ".ipynb":
            place, problem = _first_difference(release / file, fresh / file)
        elif _content(release / file) != _content(fresh / file):
            problem = "It differs from the source, so the release is stale."
        if problem:
            yield Finding(course.show(release / file), place, problem, cure)


def orphans(course: Course) -> Iterator[Finding]:
    """Releases of assignments that have been renamed or removed."""
    known = {course.release(name) for name in course.assignments()}
    pattern = course.release("*")
    if pattern.is_relative_to(course.root):
        for folder in sorted(course.root.glob(str(pattern.relative_to(course.root)))):
            if (
                folder not in known
                and not folder.name.startswith(".")
                and any(folder.glob("*.ipynb"))
            ):
                problem = "It has no source, so it is stale."
                yield Finding(
                    course.show(folder), "", problem, "Put its source back, or move it away."
                )


def files_under(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in files_in(folder, CLUTTER)}


def _content(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")  # git may have changed the line endings


def _first_difference(old: Path, new: Path) -> tuple[str, str]:
    wanted = json.loads(new.read_bytes())
    try:
        found = json.loads(old.read_bytes())
        for index, (had, cell) in enumerate(zip_longest(found["cells"], wanted["cells"])):
            if not (had and cell) or _meaning(had) != _meaning(cell):
                place = cell_place(index, Cell.from_json(cell or had))
                return place, "It differs from the source, so the release is stale."
        kernels = [nb["metadata"].get("kernelspec", {}).get("name") for nb in (found, wanted)]
    except (ValueError, KeyError, TypeError, AttributeError):
        return "", "It cannot be read as a notebook."
    return "", "It names another kernel, so the release is stale." * (kernels[0] != kernels[1])


def _meaning(cell: Json) -> object:
    """What a student or the grader would notice, without what varies between versions."""
    read = Cell.from_json(cell)
    labels = (read.grade_id, read.is_answer, read.is_task, read.is_graded, read.is_locked)
    return (
        read.kind,
        read.source,
        labels,
        read.points,
        read.attachments,
        read.tags,
        cell.get("outputs"),
    )
