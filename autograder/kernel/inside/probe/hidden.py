"""Keeps what hidden tests define, and the files kept back for them, from the other cells.

The output of those cells goes on the feedback page, where `%whos` would show it all.
"""

import ast
import importlib
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from .messages import Role, Step
from .syntax import PROBE, bound_names, is_future_import, read_names, statement, statement_at

_TEXT_FILES = (".py", ".txt", ".csv", ".json")  # other kinds, such as a database, may still be open
_ABSENT = object()


class HiddenState:
    def __init__(self, shell: Any, files: tuple[str, ...]) -> None:
        self._shell, self._folder = shell, Path.cwd()
        self._names: dict[str, Any] = {}
        self._modules: dict[str, Any] = {}
        self._files: dict[str, tuple[bytes, int]] = {}  # each with its permissions
        self._stay_public: set[str] = set()
        self._public: dict[str, Any] | None = None  # the students' view, while ours is revealed
        self._put_away(set(files))

    def prepare(self, tree: ast.Module, step: Step) -> None:
        """Have the cell reveal everything where its hidden part starts."""
        start = stop = len(tree.body)
        if step.hidden_lines:
            start = statement_at(tree, step.hidden_lines[0])
            stop = statement_at(tree, step.hidden_lines[1]) + 1
        if step.role != Role.STUDENT and (
            missing := self._names.keys() - self._shell.user_ns.keys()
        ):
            for index, visible in enumerate(tree.body[:start]):
                if missing & read_names(visible):  # nbgrader would let it see them
                    start = index
                    stop = stop if step.hidden_lines else index
                    break
                missing -= bound_names([visible])

        for name in bound_names(tree.body[:start]) if self._names else ():
            self._names.pop(name, None)  # the newer value wins, as in a plain notebook
        self._stay_public = bound_names(tree.body[stop:])
        start = max(start, sum(map(is_future_import, tree.body)))
        if start < len(tree.body):
            tree.body.insert(start, statement(f"{PROBE}.hidden.reveal()", tree.body[start]))

    def reveal(self) -> None:
        shell = self._shell
        self._public = dict(shell.user_ns)
        self._public_files = set(os.listdir(self._folder))
        self._settings = shell.displayhook.cache_size, sys.dont_write_bytecode
        shell.displayhook.cache_size, sys.dont_write_bytecode = 0, True  # no `_`, and no .pyc
        shell.user_ns.update(self._names)
        sys.modules.update(self._modules)
        for name, (content, mode) in self._files.items():
            (self._folder / name).write_bytes(content)
            (self._folder / name).chmod(mode)
        if self._files:
            importlib.invalidate_caches()

    def conceal(self) -> None:
        if self._public is None:
            return
        namespace, public, self._public = self._shell.user_ns, self._public, None
        self._shell.displayhook.cache_size, sys.dont_write_bytecode = self._settings
        self._names = {
            name: value
            for name, value in namespace.items()
            if public.get(name, _ABSENT) is not value and name not in self._stay_public
        }
        for name in self._names:
            del namespace[name]
            if name in public:
                namespace[name] = public[name]
        written = set(os.listdir(self._folder)) - self._public_files
        self._put_away({*self._files, *(name for name in written if name.endswith(_TEXT_FILES))})

    def _put_away(self, files: set[str]) -> None:
        self._files = {}
        for name in files:
            path = self._folder / name
            with suppress(OSError):
                self._files[name] = path.read_bytes(), path.stat().st_mode
                path.unlink()
            if path.suffix == ".py" and path.stem in sys.modules:
                self._modules[path.stem] = sys.modules.pop(path.stem)
