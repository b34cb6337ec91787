"""Keeps what hidden tests define, and the files kept back for them, from the other cells.

The output of those cells goes on the feedback page, where `%whos` would show it all.
"""

import ast
import importlib
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from .messages import Role, Step
from .syntax import (
    PROBE,
    bound_names,
    called_name,
    is_future_import,
    read_names,
    statement,
    statement_at,
)

_RUN_TEXT = ("run_cell_magic", "run_line_magic", "system", "getoutput", "eval", "exec")
_ABSENT = object()


class HiddenState:
    def __init__(self, shell: Any, files: tuple[str, ...]) -> None:
        self._shell, self._folder = shell, Path.cwd()
        self._names: dict[str, tuple[Any, Any]] = {}  # the hidden value, and the one it covered
        self._modules: dict[str, Any] = {}
        self._files: dict[str, tuple[bytes, int]] = {}  # each with its permissions
        self._public: dict[str, Any] | None = None  # the students' view, while ours is revealed
        self._put_away(set(files))

    def prepare(self, tree: ast.Module, step: Step) -> None:
        """Have the cell reveal everything where its hidden part starts."""
        start = stop = len(tree.body)
        if step.hidden_lines:
            start = statement_at(tree, step.hidden_lines[0])
            stop = statement_at(tree, step.hidden_lines[1]) + 1
        self._source = step.source
        self._bound_by_hidden = bound_names(tree.body[start:stop])
        self._bound_afterwards = bound_names(tree.body[stop:])

        # The notebook has moved on from a hidden value once other code has worked on that name.
        worked_on = bound_names(tree.body[:start])
        if step.role != Role.TEST and self._names:
            worked_on |= _mentioned(tree) & self._shell.user_ns.keys()
        self._names = {name: pair for name, pair in self._names.items() if name not in worked_on}

        missing = {*self._names, *(Path(name).stem for name in self._files)}
        missing -= self._shell.user_ns.keys()
        for index, visible in enumerate(tree.body[:start] if missing else []):
            if step.role != Role.STUDENT and missing & _mentioned(visible):
                # nbgrader would let the instructor's cell see them.
                self._bound_afterwards |= bound_names(tree.body[:start]) - self._bound_by_hidden
                start = index
                break
        start = max(start, sum(map(is_future_import, tree.body)))
        if start < len(tree.body):
            tree.body.insert(start, statement(f"{PROBE}.hidden.reveal()", tree.body[start]))

    def reveal(self) -> None:
        shell = self._shell
        self._public = dict(shell.user_ns)
        self._public_files = set(os.listdir(self._folder))
        self._settings = shell.displayhook.cache_size, sys.dont_write_bytecode
        shell.displayhook.cache_size, sys.dont_write_bytecode = 0, True  # no `_`, and no .pyc
        self._names = {
            name: (value, covered)
            for name, (value, covered) in self._names.items()
            if shell.user_ns.get(name, _ABSENT) is covered
        }
        shell.user_ns.update({name: value for name, (value, _) in self._names.items()})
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
        # What the student's own functions do to their variables is theirs to see.
        new = namespace.keys() - public.keys()
        ours = {*new, *self._names, *self._bound_by_hidden} - self._bound_afterwards
        self._names = {
            name: (namespace.pop(name), public.get(name, _ABSENT)) for name in ours & set(namespace)
        }
        namespace.update({name: public[name] for name in self._names.keys() & public.keys()})

        written = set(os.listdir(self._folder)) - self._public_files
        scripts = {name for name in written if name.endswith(".py") and name in self._source}
        self._put_away({*self._files, *scripts})

    def _put_away(self, files: set[str]) -> None:
        self._files = {}
        for name in files:
            path = self._folder / name
            with suppress(OSError):
                self._files[name] = path.read_bytes(), path.stat().st_mode
                path.unlink()
            if path.suffix == ".py" and path.stem in sys.modules:
                self._modules[path.stem] = sys.modules.pop(path.stem)


def _mentioned(node: ast.AST) -> set[str]:
    """With the names in code that is given as text, to a magic, a shell or `eval`."""
    names = read_names(node)
    for call in ast.walk(node):
        if isinstance(call, ast.Call) and called_name(call) in _RUN_TEXT:
            names.update(re.findall(r"\w+", ast.unparse(call).replace("\\n", " ")))
    return names
