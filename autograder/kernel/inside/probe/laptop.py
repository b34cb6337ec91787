"""Runs a student's cell as their own computer, or Colab, would have.

Their paths lead to the assignment's files, and a statement that needs a package, a keyboard or a
screen is skipped. What the sandbox refuses is not, since a person should see that. The grader asks
for this only after an ordinary run has met a failure that may be this machine's.
"""

import ast
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePath, PureWindowsPath
from types import ModuleType
from typing import Any

from .messages import CellError, Lack
from .syntax import PROBE, bound_names, called_name, is_future_import, passed_through, statement

_ABSOLUTE = re.compile(r"/\w\w|~[/\\]|[A-Za-z]:[/\\]|\\\\\w")
_FILE_NAME = re.compile(r"[^\n]{1,255}\.[A-Za-z]\w{0,7}")
_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=\.\w+$)")
_WRITES = re.compile(r"to_|save|dump|write|imwrite|imsave|export|mkdir|makedirs")
_WRITING_MODES = {"w", "wb", "wt", "w+", "a", "ab", "x"}
_OPENS_NOTHING = ("print", "format", "str", "join", "Path", "append", "insert", "expanduser")
_MOST_NOTED = 20
_SKIPPED = ("UsageError", "StdinNotImplementedError", "TclError")  # besides imports


class Laptop:
    def __init__(self, describe: Callable[[BaseException], CellError]) -> None:
        self._describe, self._folder = describe, Path.cwd()
        self._undefined: set[str] = set()  # what skipped statements would have defined
        self.reset()

    def reset(self) -> None:
        self.skipped: list[CellError] = []
        self.unfound: list[CellError] = []
        self.redirected: dict[str, str] = {}
        self.imitated_colab = False

    def prepare(self, tree: ast.Module) -> None:
        statements = [part for whole in tree.body for part in _one_import_each(whole)]
        if any(re.match(r"\w+ google\.colab", ast.unparse(each)) for each in statements):
            self._imitate_colab()
        tree.body = []
        for each in map(_RedirectPaths().visit, statements):
            is_shown = each is statements[-1] and isinstance(each, ast.Expr)
            if is_shown or is_future_import(each):
                tree.body.append(each)
            else:
                names = sorted(bound_names([each]))
                wrapper = statement(f"with {PROBE}.laptop.skipping({names}): pass", each)
                wrapper.body = [each]
                tree.body.append(wrapper)

    def prepare_magic(self, tree: ast.Module) -> None:
        """Nothing is skipped inside a magic, where a line could not be traced to its cell."""
        _RedirectPaths().visit(tree)

    @contextmanager
    def skipping(self, defines: list[str]) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            described = self._describe(error)
            follows = isinstance(error, NameError) and error.name in self._undefined
            is_absent = described.lack == Lack.PACKAGE or described.name in _SKIPPED
            if not (follows or is_absent or (described.lack and "style.use" in described.line)):
                raise
            self._undefined.update(defines)
            self.skipped.append(described)

    def path(self, value: Any, is_written: bool = False) -> Any:
        """An argument as it was, unless it is a path that works only on their computer."""
        if not isinstance(value, str | PurePath):
            return value
        text = str(value)
        is_absolute, is_file = _ABSOLUTE.match(text), _FILE_NAME.fullmatch(text)
        if not (is_absolute or is_file) or "://" in text or os.path.exists(text):
            return value
        theirs, folder = PureWindowsPath(text), os.path.dirname(text)
        is_elsewhere = is_absolute and not Path(text).is_relative_to(self._folder)
        is_elsewhere = is_elsewhere and (folder in ("/", "/tmp") or not os.path.isdir(folder))
        if not is_written and (found := self._find(theirs.parts)):
            return self._redirect(value, found)
        if not is_elsewhere:
            return value
        if is_written or "*" in theirs.name:
            return self._redirect(value, self._folder / theirs.name)
        if is_file:
            self._note_unfound(text)
            return value
        return self._redirect(value, self._folder)

    def _note_unfound(self, path: str) -> None:
        """Code that looks before it opens, or catches the error, would leave no sign of this."""
        lines = [
            line for frame, line in traceback.walk_stack(None) if frame.f_code.co_name == "<module>"
        ]
        if len(self.unfound) < _MOST_NOTED:
            error = CellError("FileNotFoundError", path, lack=Lack.FILE, lacking=path)
            self.unfound.append(replace(error, line_number=lines[0] if lines else 0))

    def owner(self, value: Any, is_written: bool = False) -> Any:
        """The same for the owner of a method, as in `path.read_text()`."""
        return self.path(value, is_written) if isinstance(value, PurePath) else value

    def folder(self, value: Any) -> Any:
        """For `chdir`, which must not lead away from the assignment's files."""
        path = Path(self.path(value)).resolve()
        is_inside = path.is_relative_to(self._folder) and path.is_dir()
        return path if is_inside else self._redirect(value, self._folder)

    def _redirect(self, value: Any, path: Path) -> Any:
        if len(self.redirected) < _MOST_NOTED:
            self.redirected[str(value)] = path.relative_to(self._folder).as_posix()
        return str(path) if isinstance(value, str) else path

    def _find(self, parts: tuple[str, ...]) -> Path | None:
        """The one file or folder here whose path ends most like theirs, in any letter case."""
        wanted = [_COPY_NUMBER.sub("", part).casefold() for part in parts]
        matches = list(self._folder.rglob("*"))
        for depth in range(1, len(wanted) + 1):
            matches = [p for p in matches if p.parts[-depth:][0].casefold() == wanted[-depth]]
            if len(matches) < 2:
                break
        return matches[0] if len(matches) == 1 else None

    def _imitate_colab(self) -> None:
        colab: Any = ModuleType("google.colab")
        colab.drive, colab.files = ModuleType("drive"), ModuleType("files")
        colab.drive.mount = colab.files.download = lambda *_, **__: None
        colab.files.upload = lambda *_, **__: _Uploads(self._folder, self.path)
        google: Any = sys.modules.setdefault("google", ModuleType("google"))
        google.colab = sys.modules["google.colab"] = colab
        sys.modules.update({"google.colab.drive": colab.drive, "google.colab.files": colab.files})
        self.imitated_colab = True


class _Uploads(Mapping[str, bytes]):
    """What Colab's `files.upload()` gives: the contents of each file that they chose."""

    def __init__(self, folder: Path, redirect: Callable[[str], str]) -> None:
        files = (path for path in folder.iterdir() if path.is_file())
        self._names = [path.name for path in files if path.suffix not in (".py", ".ipynb")]
        self._redirect = redirect

    def __getitem__(self, name: str) -> bytes:
        return Path(self._redirect(name)).read_bytes()

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[str]:
        if len(self) != 1:
            raise ImportError("Which files were uploaded to Colab cannot be told")
        return iter(self._names)


class _RedirectPaths(ast.NodeTransformer):
    """At the call, so that it works whichever library opens the file, and however."""

    def visit_Call(self, node: ast.Call) -> ast.Call:
        name = called_name(node)
        options = [*node.args[1:], *(keyword.value for keyword in node.keywords)]
        modes = {getattr(each, "value", None) for each in options if isinstance(each, ast.Constant)}
        writes = bool(_WRITES.match(name) or (name == "open" and modes & _WRITING_MODES))
        self.generic_visit(node)
        if name in _OPENS_NOTHING:
            return node

        def redirected(value: ast.expr, function: str = "path") -> ast.expr:
            if name == "chdir" and function == "path":
                return passed_through("laptop.folder", value)
            return passed_through(f"laptop.{function}", value, f"is_written={writes}")

        node.args = [a if isinstance(a, ast.Starred) else redirected(a) for a in node.args]
        for keyword in node.keywords:
            keyword.value = redirected(keyword.value)
        if isinstance(node.func, ast.Attribute):
            node.func.value = redirected(node.func.value, "owner")
        return node


def _one_import_each(node: ast.stmt) -> list[ast.stmt]:
    if not isinstance(node, ast.Import):
        return [node]
    return [ast.copy_location(ast.Import([name]), node) for name in node.names]
