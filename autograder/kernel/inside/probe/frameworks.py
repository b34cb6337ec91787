"""Notices a failure that a test framework or a command reports without raising it."""

import ast
import functools
import importlib
import os
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .errors import Authors
from .forgery import is_assertion
from .messages import Role, Step
from .syntax import statement_at

_FRAMEWORK = re.compile(r"pytest|unittest|doctest|nosetests")
_RUN_COMMANDS = ("subprocess", "os", "IPython", __package__.partition(".")[0])
# For each framework: the class and function to watch, and how a call of that shows a failure.
_WATCHED: dict[str, tuple[str, str, Callable[[Any, Any], Any]]] = {
    "unittest": ("TestResult", "stopTest", lambda arguments, _: not arguments[0].wasSuccessful()),
    "doctest": ("DocTestRunner", "run", lambda _, result: result.failed),
    "pytest": ("", "main", lambda _, status: status != 0),
}


class Frameworks:
    def __init__(self, authors: Authors) -> None:
        self._authors, self._unwatched = authors, set(_WATCHED)
        self._failures: list[tuple[str, int]] = []  # what failed, and at which line of the test
        self._is_test = False
        self._test = ast.Module([], [])
        self.exit_status: int | None = None  # of the last command that the test ran
        _after(subprocess.Popen, "wait", lambda a, status: self._note_command(a[0].args, status))
        _after(os, "system", lambda a, status: self._note_command(a[0], status))

    def begin(self, step: Step) -> None:
        self._failures, self.exit_status, self._is_test = [], None, step.role == Role.TEST
        for name in list(self._unwatched):
            if name in step.source or (self._is_test and name in sys.modules):
                self._unwatched.remove(name)
                with suppress(ImportError):  # the cell will say so itself
                    self._watch(name)

    def read(self, test: ast.Module) -> None:
        self._test = ast.Module(list(test.body), [])

    def failure(self) -> str:
        """The first that the test does not go on to judge for itself."""
        for name, line_number in self._failures:
            rest = self._test.body[statement_at(self._test, line_number) :]
            nodes = (node for statement in rest for node in ast.walk(statement))
            judges = any(is_assertion(node) or isinstance(node, ast.Raise) for node in nodes)
            is_discarded = not rest or isinstance(rest[0], ast.Expr) and not is_assertion(rest[0])
            if not judges or (is_discarded and name in _WATCHED):
                return name
        return ""

    def _watch(self, name: str) -> None:
        owner, function, has_failed = _WATCHED[name]
        module = importlib.import_module(name)

        def note(arguments: Any, result: Any) -> None:
            if self._is_test and has_failed(arguments, result):
                self._note_failure(name)

        _after(getattr(module, owner) if owner else module, function, note)

    def _note_command(self, command: object, status: int) -> None:
        frames = self._authors.test_is_running() if self._is_test else []
        for frame in frames:
            if frame.f_code.co_filename in self._authors:
                self.exit_status = status
                if status:
                    named = _FRAMEWORK.search(str(command))
                    self._note_failure(named[0] if named else "a command")
                return
            if frame.f_globals.get("__name__", "").partition(".")[0] not in _RUN_COMMANDS:
                return  # a library ran it for its own ends

    def _note_failure(self, name: str) -> None:
        frames = self._authors.test_is_running()
        if cells := [frame for frame in frames if frame.f_code.co_filename in self._authors]:
            self._failures.append((name, cells[-1].f_lineno))


def _after(owner: Any, name: str, note: Callable[[Any, Any], None]) -> None:
    """Have `note` told the arguments and the result of each call of this function."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def watched(*arguments: Any, **options: Any) -> Any:
        result = original(*arguments, **options)
        note(arguments, result)
        return result

    setattr(owner, name, watched)
