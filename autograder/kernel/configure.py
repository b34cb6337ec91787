"""Turns a course's settings into the box that its kernels run in."""

import math
import tempfile
from pathlib import Path

from nbgrader.preprocessors import Execute, LimitOutput

from ..course import starter
from ..course.folder import DEFAULT_EXCHANGE, Course
from ..errors import CannotStart
from .kernels import Kernels
from .policy import Box, Limits, why_unconfinable


def configure_kernels(kernels: Kernels, course: Course, unconfined: bool) -> None:
    settings, execute = course.settings, Execute(config=course.config)
    confined = not (unconfined or settings.unconfined)
    if confined and (reason := why_unconfinable()):
        raise CannotStart(
            f"This machine cannot confine student code, because {reason}. Grade on a Linux "
            "machine or in a Linux container, or add --unconfined to run it with your own rights "
            "(to set that once: c.Autograder.unconfined = True in nbgrader_config.py)."
        )
    cell_seconds = execute.timeout if execute.timeout and execute.timeout > 0 else math.inf
    limits = Limits(
        cell_seconds=cell_seconds,
        submission_seconds=_submission_seconds(course, cell_seconds),
        memory_bytes=settings.memory_mb * 1_000_000,
        file_bytes=settings.file_mb * 1_000_000,
        output_lines=LimitOutput(config=course.config).max_lines,
    )
    box = Box(
        limits,
        confined,
        network=settings.allow_network,
        readable=tuple(course.root / Path(path).expanduser() for path in settings.readable),
        secret=_secrets(course),
        environment=dict(settings.environment),
    )
    kernels.configure(box, list(execute.extra_arguments), settings.warm_kernels)


def _submission_seconds(course: Course, cell_seconds: float) -> float:
    """A course that allows slow cells gets a longer default, so that they can all run."""
    limit: float = course.settings.submission_seconds
    if "submission_seconds" in course.config.Autograder or math.isinf(cell_seconds):
        return limit
    return max(limit, 30 * cell_seconds)


def _secrets(course: Course) -> tuple[Path, ...]:
    return (
        course.root,
        *course.private_paths(),
        Path(course.config.Exchange.get("root", DEFAULT_EXCHANGE)),
        starter.HOME,
        Path.home(),
        Path.home() / ".local" / "share",
        Path(tempfile.gettempdir()),
    )
