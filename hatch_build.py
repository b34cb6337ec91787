"""Puts the course inside the wheel, for `autograder init` and `autograder demo`."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleCourse(BuildHookInterface):  # type: ignore[type-arg]  # its arity varies by release
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # it reads the checkout, so a copy would go stale
            return
        sys.path.insert(0, self.root)
        from autograder.course.starter import course_files

        for path in course_files(Path(self.root)):
            build_data["force_include"][str(path)] = f"autograder/bundled/{path.as_posix()}"
