"""This grader as a wheel, so that a course's own CI runs the very version that made the course."""

import base64
import hashlib
from importlib import metadata
from pathlib import Path

from ..archives import zipped

DISTRIBUTION = "least-squares-course"
PACKAGE = Path(__file__).resolve().parents[1]
_WHEEL = "Wheel-Version: 1.0\nGenerator: autograder\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def package_files() -> dict[str, bytes]:
    """Our own code. The bundled course, with its solutions, is left out."""
    paths = (path.relative_to(PACKAGE.parent) for path in sorted(PACKAGE.rglob("*")))
    return {
        path.as_posix(): (PACKAGE.parent / path).read_bytes()
        for path in paths
        if (PACKAGE.parent / path).is_file() and not {"bundled", "__pycache__"} & set(path.parts)
    }


def grader_wheel() -> tuple[str, bytes]:
    """The file's name and content."""
    installed = metadata.distribution(DISTRIBUTION)
    name = f"least_squares_course-{installed.version}"
    files = package_files()
    info = f"{name}.dist-info"
    for kept in installed.files or ():
        part = "/".join(kept.parts[1:])
        if kept.parts[0] == info and part.startswith(("METADATA", "entry_points", "licenses/")):
            files[f"{info}/{part}"] = kept.read_binary()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    record = [f"{path},sha256={_digest(content)},{len(content)}" for path, content in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,\n"]).encode()
    return f"{name}-py3-none-any.whl", zipped(files)


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
