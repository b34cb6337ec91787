"""Small changes to a solution: an operator, a constant, swapped arguments, a dropped call."""

import ast
import copy
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from ..cells import parse

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult,),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_ONE_WAY = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult)
_ANY_ORDER = ("min", "max", "minimum", "maximum", "hypot")
_HOLDS_RESULTS = (ast.Return, ast.Assign, ast.Compare, ast.IfExp, ast.Dict, ast.Tuple, ast.List)


@dataclass(frozen=True)
class Mutant:
    source: str  # the whole cell
    line: str  # the line that changed, as it now reads


def mutants(source: str, lines: Collection[int], modules: Collection[str]) -> list[Mutant]:
    """Each distinct change that starts on one of `lines`, which are numbered from 0."""
    if not (tree := parse(source)):
        return []
    seen, found = {ast.dump(tree)}, []
    for parent, node in _nodes(tree):
        for change in _changes(node, parent, modules) if node.lineno - 1 in lines else ():
            text = _spliced(source, node, change)
            if (changed := parse(text)) and ast.dump(changed) not in seen:
                seen.add(ast.dump(changed))
                found.append(Mutant(text, text.split("\n")[node.lineno - 1].strip()))
    return found


def _nodes(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.expr | ast.stmt]]:
    hints = [getattr(parent, name, None) for name in ("annotation", "returns")]
    for node in ast.iter_child_nodes(parent):
        # Python 3.11 gives no true positions inside an f-string.
        if node not in hints and not isinstance(node, ast.JoinedStr):
            if isinstance(node, ast.expr | ast.stmt):
                yield parent, node
            yield from _nodes(node)


def _changes(node: ast.AST, parent: ast.AST, modules: Collection[str]) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(op), ()))
            if isinstance(node, ast.BinOp) and isinstance(op, _ONE_WAY):
                yield _with(node, left=node.right, right=node.left)
        case ast.Compare(ops=ops):
            for at, comparison in enumerate(ops):
                for other in _OPERATORS[type(comparison)]:
                    yield _with(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert(), operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
        case ast.Constant(value=float(value)):
            yield ast.Constant(value * 2 or 1.0)
        case ast.Constant(value=str(text)) if isinstance(parent, _HOLDS_RESULTS):
            yield ast.Constant(f"not {text}")
        case ast.Tuple(elts=items) if isinstance(parent, ast.Return):
            yield from (_with(node, elts=swapped) for swapped in _swaps(items))
        case ast.Expr(value=ast.Call()):
            yield ast.Pass()
        case ast.Call():
            yield from _call_changes(node, parent, modules)


def _call_changes(call: ast.Call, parent: ast.AST, modules: Collection[str]) -> Iterator[ast.AST]:
    path = ast.unparse(call.func).split(".")
    if path[-1] not in _ANY_ORDER:
        yield from (_with(call, args=swapped) for swapped in _swaps(call.args))
    if isinstance(parent, ast.Expr | ast.Raise):
        return
    is_in_module = path[0] in modules and all(part.isidentifier() for part in path)
    if isinstance(call.func, ast.Attribute) and not is_in_module:
        yield call.func.value
    elif call.args and not isinstance(call.args[0], ast.Starred):
        yield call.args[0]


def _swaps(items: list[ast.expr]) -> Iterator[list[ast.expr]]:
    for at in range(len(items) - 1):
        yield [*items[:at], items[at + 1], items[at], *items[at + 2 :]]


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _spliced(source: str, node: ast.expr | ast.stmt, change: ast.AST) -> str:
    """The source with one node rewritten, and the author's layout kept everywhere else."""
    lines = source.encode().split(b"\n")  # columns are counted in bytes
    last = (node.end_lineno or node.lineno) - 1
    before = b"\n".join([*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]])
    after = b"\n".join([lines[last][node.end_col_offset :], *lines[last + 1 :]])
    text = ast.unparse(change)
    bare, wrapped = (f"{before.decode()}{part}{after.decode()}" for part in (text, f"({text})"))
    if isinstance(node, ast.stmt):
        return bare
    plain, safe = parse(bare), parse(wrapped)
    return bare if plain and safe and ast.dump(plain) == ast.dump(safe) else wrapped
