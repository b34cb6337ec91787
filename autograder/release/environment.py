"""The packages that students need, at the versions that the instructor has."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import PurePosixPath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..course.imports import top_level_imports
from .handout import Step

_owners = cache(metadata.packages_distributions)
_imports = cache(top_level_imports)  # most steps share their modules


def packages_for(step: Step) -> dict[str, str]:
    """The package behind each module that the notebook or its own modules import."""
    scripts = {PurePosixPath(p): data for p, data in step.needs.items() if p.endswith(".py")}
    sources = [cell.source for cell in step.cells if cell.kind == "code"]
    sources += [data.decode(errors="replace") for data in scripts.values()]
    own = {name for path in scripts for name in (path.stem, path.parent.name)}
    modules = {module for source in sources for module in _imports(source)}
    modules -= {*own, *sys.stdlib_module_names, "autograder"}
    return {
        module: canonicalize_name(_owners()[module][0])
        for module in sorted(modules)
        if module in _owners()
    }


def pinned(package: str) -> str:
    return f"{package}=={Version(metadata.version(package)).public}"


def with_dependencies(packages: Iterable[str]) -> list[str]:
    found: set[str] = set()
    waiting = list(packages)
    while waiting:
        if (package := waiting.pop()) not in found:
            with suppress(metadata.PackageNotFoundError):
                needs = map(Requirement, metadata.requires(package) or ())
                wanted = (n for n in needs if not n.marker or n.marker.evaluate({"extra": ""}))
                waiting += [canonicalize_name(need.name) for need in wanted]
                found.add(package)
    return sorted(found)
