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
from .syntax import SCOPES, statement_at

_FRAMEWORK = re.compile(r"pytest|unittest|doctest|nosetests")
_RUN_COMMANDS = ("subprocess", "os", "IPython", __package__.partition(".")[0])
_COMMAND = "a command"


class Frameworks:
    def __init__(self, authors: Authors) -> None:
        self._authors, self._unwatched = authors, {"unittest", "doctest", "pytest"}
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
        for name, line_number in self._failures:
            # A command's status is a verdict only where the test ends with it.
            index = statement_at(self._test, line_number)
            is_last = index >= len(self._test.body) - 1 and isinstance(
                self._test.body[-1], ast.Expr
            )
            if name != _COMMAND or is_last:
                return name
        return ""

    def test_judges_for_itself(self) -> bool:
        """It may expect a failure, as where students write the tests."""
        own = [statement for statement in self._test.body if not isinstance(statement, SCOPES)]
        nodes = (node for statement in own for node in ast.walk(statement))
        return any(is_assertion(node) or isinstance(node, ast.Raise) for node in nodes)

    def _case_failed(self, result: Any, case: Any) -> bool:
        """`unittest.main` runs the cases of earlier questions again, which must not count."""
        classes = {node.name for node in self._test.body if isinstance(node, ast.ClassDef)}
        failed = [
            getattr(each, "test_case", each) for each, _ in (*result.failures, *result.errors)
        ]
        return any(each is case for each in failed) and (
            not classes or type(case).__name__ in classes
        )

    def _watch(self, name: str) -> None:
        module = importlib.import_module(name)

        def note(has_failed: object) -> None:
            if self._is_test and has_failed:
                self._note_failure(name)

        if name == "unittest":
            _after(module.TestResult, "stopTest", lambda a, _: note(self._case_failed(*a)))
        elif name == "doctest":
            _after(module.DocTestRunner, "run", lambda _, result: note(result.failed))
        else:
            _after(module, "main", lambda _, status: note(status != 0))

    def _note_command(self, command: object, status: int) -> None:
        frames = self._authors.test_is_running() if self._is_test else []
        for frame in frames:
            if frame.f_code.co_filename in self._authors:
                self.exit_status = status
                if status:
                    named = _FRAMEWORK.search(str(command))
                    self._note_failure(named[0] if named else _COMMAND)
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
