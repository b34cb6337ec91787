"""Follows a failure through a notebook's names, to the graded cells that it could have reached."""

import ast
from collections.abc import Callable

from ..cells import Cell, parse
from ..kernel.inside.probe.messages import CellError
from ..kernel.inside.probe.syntax import SCOPES, bound_names, read_names, statement_at
from ..kernel.outputs import CellRun
from .execution import NotebookRun

_ANY_NAME = "*"  # what `from x import *` or `%run` would have defined


def reached_by(run: NotebookRun, counts: Callable[[CellError], bool]) -> dict[str, CellError]:
    """For each graded cell that went wrong after a failure that `counts`, that failure."""
    flow, reached = _Flow(), {}
    for cell, cell_run in run:
        failures = [] if cell.is_meant_to_fail else list(filter(counts, cell_run.failures))
        tree = parse(cell.source.lstrip("\n")) if run.master.is_python else None
        if tree:
            cause = flow.follow(cell, tree, cell_run, failures)
        else:
            cause = flow.follow_blindly(failures)
        if cause and cell.is_graded:
            reached[cell.grade_id] = cause
    return reached


class _Flow:
    def __init__(self) -> None:
        self._spoiled: dict[str, CellError] = {}
        self._read_when_called: dict[str, set[str]] = {}
        self._modules: set[str] = set()

    def follow_blindly(self, failures: list[CellError]) -> CellError | None:
        """For code that cannot be parsed, any later cell may depend on any earlier one."""
        if failures:
            self._spoiled.setdefault(_ANY_NAME, failures[0])
        return self._spoiled.get(_ANY_NAME)

    def follow(
        self, cell: Cell, tree: ast.Module, run: CellRun, failures: list[CellError]
    ) -> CellError | None:
        """The failure behind the cell's error or, if it had none, behind any part of it."""
        stopped_at = statement_at(tree, run.error.line_number) if run.error else len(tree.body)
        causes = []
        for statement in tree.body[: stopped_at + 1]:
            lines = range(statement.lineno, (statement.end_lineno or 0) + 1)
            cause = next((failure for failure in failures if failure.line_number in lines), None)
            if cause and "run_line_magic('run'" in cause.line:
                self._spoiled[_ANY_NAME] = cause
            causes.append(cause or self._cause_of(statement, cell))
            self._note(statement, causes[-1])
        if not run.error:
            return next(filter(None, causes), None)

        cause = run.error if run.error in failures else causes[-1] if causes else None
        if not cause and (run.error.builtin == "NameError" or run.error.feedback):
            cause = self._spoiled.get(_ANY_NAME)
        for unreached in tree.body[stopped_at:] if cause else []:
            self._note(unreached, cause)
        return cause

    def _cause_of(self, statement: ast.stmt, cell: Cell) -> CellError | None:
        waiting, seen = list(read_names(statement)), set()
        if cell.is_test:  # it may look an answer up by its name
            constants = (n.value for n in ast.walk(statement) if isinstance(n, ast.Constant))
            waiting += [text for text in constants if isinstance(text, str) and text.isidentifier()]
        while waiting:
            if (name := waiting.pop()) in self._spoiled:
                return self._spoiled[name]
            seen.add(name)
            waiting += self._read_when_called.get(name, set()) - seen
        return None

    def _note(self, statement: ast.stmt, cause: CellError | None) -> None:
        names = bound_names([statement])
        if isinstance(statement, ast.Import | ast.ImportFrom):
            self._modules |= names
        if any(isinstance(node, SCOPES) for node in ast.walk(statement)):
            self._read_when_called |= dict.fromkeys(names, read_names(statement))
        if cause:
            # Calling a module's function seldom changes the module, but seeding does.
            steady = set() if ".seed(" in ast.unparse(statement) else self._modules
            changed = names | (_changed_in_place(statement) - steady)
            self._spoiled |= dict.fromkeys(changed, cause)
        else:
            for name in names - {_ANY_NAME}:
                self._spoiled.pop(name, None)


def _changed_in_place(statement: ast.AST) -> set[str]:
    """As in `table["x"] = ...` and `rows.append(...)`."""
    if isinstance(statement, SCOPES):
        return set()
    target = None
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        target = getattr(statement.value.func, "value", None)
    elif isinstance(getattr(statement, "ctx", None), ast.Store):
        target = getattr(statement, "value", None)
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    names = {target.id} if isinstance(target, ast.Name) else set()
    return names.union(*map(_changed_in_place, ast.iter_child_nodes(statement)))
