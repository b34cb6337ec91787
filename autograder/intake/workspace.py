"""The files that a submission runs beside."""

import sys
from pathlib import PurePosixPath


def working_files(
    support: dict[str, bytes], own: dict[str, bytes], libraries: set[str]
) -> tuple[dict[str, bytes], list[str]]:
    """The instructor's files and those of the student's that hide nothing, with any repairs."""
    modules = {*sys.stdlib_module_names, *libraries}
    modules |= {name.removesuffix(".py") for name in support if name.endswith(".py")}
    folders = {str(parent) for name in support for parent in PurePosixPath(name).parents}
    files, repairs = dict(support), []
    for name, content in own.items():
        path = PurePosixPath(name)
        if name in support:
            if content.splitlines() != support[name].splitlines():
                repairs.append(f"Used the instructor's copy of {name}.")
        elif _module_name(path) in modules:
            repairs.append(f"Left out {name}, which would hide the module of that name.")
        elif name not in folders and not any(str(parent) in files for parent in path.parents):
            files[name] = content
    return files, repairs


def _module_name(path: PurePosixPath) -> str | None:
    is_top_level = len(path.parts) == 1 or (len(path.parts) == 2 and path.stem == "__init__")
    is_module = is_top_level and path.suffix in (".py", ".so")
    return path.parts[0].partition(".")[0] if is_module else None
