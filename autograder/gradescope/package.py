"""An autograder for Gradescope: this package, one built assignment, and two scripts."""

import sys
from contextlib import suppress
from dataclasses import replace
from importlib import metadata

from jinja2 import Environment, PackageLoader
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..archives import zipped
from ..course.assignment import Assignment
from ..course.folder import Course
from ..course.imports import imported_in
from ..course.wheel import DISTRIBUTION, package_files
from ..errors import CannotStart
from ..kernel.configure import policy_of
from .packed import pack

GRADER_MB = 300  # what the grader and its warm process need, beside the kernel
_SCRIPTS = Environment(loader=PackageLoader(__package__, "scripts"), keep_trailing_newline=True)


def gradescope_zip(course: Course, assignment: Assignment, memory_mb: int, minutes: int) -> bytes:
    if foreign := [master.name for master in assignment.masters if not master.is_python]:
        raise CannotStart(f"{foreign[0]} is not in Python. Grade it with `autograder grade`.")
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    scripts = {
        name: _SCRIPTS.get_template(name).render(python=python).encode()
        for name in ("setup.sh", "run_autograder")
    }
    policy = policy_of(course, unconfined=True)  # whether it can be confined is settled there
    limits = replace(
        policy.limits,
        memory_mb=min(policy.limits.memory_mb, memory_mb - GRADER_MB),
        wall_seconds=minutes * 60,
    )
    private = pack(assignment, replace(policy, limits=limits), list(course.directory.ignore))
    modules = [name.removesuffix(".*") for name in imported_in(assignment.source)]
    files = {
        "requirements.txt": "".join(f"{line}\n" for line in _requirements(assignment)).encode(),
        "imports/warm_up.py": "".join(f"import {name}\n" for name in modules).encode(),
        **{f"private/{name}": content for name, content in private.items()},
        **{f"package/{name}": content for name, content in package_files().items()},
    }
    return zipped(scripts | files, executable=scripts)


def _requirements(assignment: Assignment) -> list[str]:
    """The grader's packages and the assignment's, at the versions installed here."""
    wanted = map(Requirement, metadata.requires(DISTRIBUTION) or ())
    lines: dict[str, str] = {
        canonicalize_name(r.name): str(r) for r in wanted if "extra" not in str(r.marker)
    }
    owners = metadata.packages_distributions()
    for module in imported_in(assignment.source):
        names = map(canonicalize_name, owners.get(module.partition(".")[0], ()))
        lines |= {name: name for name in names if name != DISTRIBUTION}
    for name in lines:
        with suppress(metadata.PackageNotFoundError):  # it is needed on Linux alone
            lines[name] = f"{name}=={metadata.version(name).partition('+')[0]}"
    return sorted(lines.values())
