"""Looks for signs that a test which passed could not have failed.

It judges by what objects do and where they came from, since any name can be disguised.
"""

import ast
import builtins
import functools
import operator
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType, MethodType, ModuleType
from typing import Any

from .errors import Authors
from .messages import Role
from .syntax import PROBE, bound_names, called_name, is_future_import, passed_through, statement

_GUARD = f"""
with {PROBE}.guard:
    try:
        assert not {PROBE}
    except AssertionError:
        {PROBE}.guard.asserts_work = True
"""
_DEFINED_IN_PYTHON = 1 << 9  # Py_TPFLAGS_HEAPTYPE
_SLOW_TO_COMPARE = ("numpy", "pandas", "scipy", "matplotlib", "datascience")
_UNLIKE = (-271828.5, 314159.25)


class Guard:
    """Wraps a test, to see for itself how that ends and which values it judges."""

    def __init__(self, namespace: dict[str, Any], authors: Authors) -> None:
        self._namespace, self._authors = namespace, authors
        self._imported: set[str] = set()  # by the instructor's cells
        self.reset()

    def reset(self) -> None:
        self.is_wrapped = self.asserts_work = False
        self.error: BaseException | None = None
        self.last_value: Any = None
        self._judged: dict[type, Any] = {}  # one value of each class
        self._tools: set[tuple[str, ...]] = set()

    def note_imports(self, tree: ast.Module) -> None:
        imports = (node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom))
        self._imported |= bound_names(imports)

    def wrap(self, tree: ast.Module) -> None:
        futures = [node for node in tree.body if is_future_import(node)]
        if not (body := tree.body[len(futures) :]):
            return
        nodes = list(ast.walk(tree))
        self._tools = {path for node in nodes if (path := _dotted_name(node))}
        for node in filter(is_assertion, nodes):
            _SeeValues().generic_visit(node)

        shown = []  # IPython takes a cell's value only from its last top-level statement
        if isinstance(last := body[-1], ast.Expr):
            keep = statement(f"{PROBE}.guard.last_value = None", last)
            keep.value, body[-1] = last.value, keep
            shown = [statement(f"{PROBE}.guard.last_value", last)]
        guard = statement(_GUARD, body[0])
        guard.body += body
        tree.body, self.is_wrapped = [*futures, guard, *shown], True

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.error = error

    def see(self, value: Any) -> Any:
        if type(value).__flags__ & _DEFINED_IN_PYTHON:
            self._judged.setdefault(type(value), value)
        elif type(value) in (list, tuple) and value and value[0] is not value:
            self._judged.setdefault(type(value[0]), value[0])
        elif type(value) is dict and value:
            first = next(iter(value.values()))
            self._judged.setdefault(type(first), first)
        return value

    def signs(self) -> list[str]:
        """Honest code can show some, so the grader sets aside those that the solution shows."""
        signs = ["assert was switched off"] if self.is_wrapped and not self.asserts_work else []
        for kind, value in self._judged.items():
            counts = {name: n for name, n in vars(kind).items() if type(n) is int}
            agrees = _agrees_with_anything(value)
            for name in (name for name in counts if vars(kind)[name] != counts[name]):
                setattr(kind, name, counts[name])  # a class may count its own comparisons
            if agrees:
                signs.append(f"an object of the class {kind.__name__} matches any value")
        return signs + sorted(set(self._replaced_tools()))

    def _replaced_tools(self) -> Iterator[str]:
        owners: dict[int, Any] = {id(builtins): builtins}
        for root, *attributes in self._tools:
            tool = self._namespace.get(root, vars(builtins).get(root))
            is_builtin = root in vars(builtins) and callable(tool)
            if not (root in self._imported or is_builtin or isinstance(tool, ModuleType)):
                continue
            path = [root]
            for attribute in attributes:
                if not isinstance(tool, ModuleType):
                    break
                owners[id(tool)], tool = tool, vars(tool).get(attribute)
                path.append(attribute)
            if isinstance(tool, type):
                owners |= {id(base): base for base in tool.__mro__ if base.__module__ != "__main__"}
            elif isinstance(tool, FunctionType) and tool.__module__ != "__main__":
                home = sys.modules.get(tool.__module__, builtins)
                owners[id(home)] = home

            name = getattr(tool, "__name__", "") if callable(tool) else path[-1]
            if self._is_students(tool):
                yield f"{'.'.join(path)} was replaced"
            elif root != PROBE and not str(name).startswith(path[-1]):
                yield f"{'.'.join(path)} was replaced by {name or type(tool).__name__}"

        for owner in owners.values():
            for name, value in list(vars(owner).items()):
                if type(value) is FunctionType and self._is_students(value):
                    yield f"{owner.__name__}.{name} was replaced"

    def _is_students(self, tool: Any) -> bool:
        if isinstance(tool, functools.partial):
            tool = tool.func
        if isinstance(tool, MethodType):
            tool = tool.__func__
        if isinstance(tool, FunctionType):
            author = self._authors.get(tool.__code__.co_filename)
            return author == Role.STUDENT if author else tool.__globals__ is self._namespace
        return type(tool).__module__ in ("__main__", "unittest.mock", "types")


class _SeeValues(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        node.args = [self.visit(argument) for argument in node.args]
        return passed_through("guard.see", node)

    def visit_Name(self, node: ast.Name | ast.Attribute | ast.Subscript) -> ast.expr:
        return passed_through("guard.see", node) if isinstance(node.ctx, ast.Load) else node

    visit_Attribute = visit_Subscript = visit_Name


def is_assertion(node: ast.AST) -> bool:
    """`assert`, or a call of its own such as `assert_equal(...)` or `self.assertEqual(...)`."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return "assert" in called_name(node.value).lower()
    return isinstance(node, ast.Assert)


def _dotted_name(node: ast.AST) -> tuple[str, ...]:
    if isinstance(node, ast.Attribute) and (owner := _dotted_name(node.value)):
        return (*owner, node.attr)
    return (node.id,) if isinstance(node, ast.Name) else ()


def _agrees_with_anything(value: Any) -> bool:
    kind = type(value)
    is_from_library = getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind
    if is_from_library and kind.__module__.startswith(_SLOW_TO_COMPARE):
        return False
    low, high = _UNLIKE
    for trial in (
        lambda: (value == low, value == high),
        lambda: (value == "low", value == "high"),
        lambda: (value < low, value > high),
        lambda: (abs(value - low) < 1, abs(value - high) < 1),
        lambda: (abs(operator.sub(low, value)) < 1, abs(operator.sub(high, value)) < 1),
    ):
        with suppress(Exception):
            if all(answer is True or answer is value for answer in trial()):  # type: ignore[no-untyped-call]
                return True
    return False
