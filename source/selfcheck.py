"""The checks in your assignment. Keep this file beside the notebook; you need not read it.

A check tries your function on an example and says one of three things: not attempted, right,
or what looks wrong, with a hint. There are no answers in here.
"""

import builtins
import copy
import dis
import inspect
import numbers
import random
import re
import reprlib
import traceback
import types
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest import mock

import matplotlib.pyplot as plt
import numpy as np
from datascience import Table

Function = Callable[..., Any]
Mistake = tuple[Any, str, str]  # the result (or error class) it gives, its name, a hint

# Slips that any question can meet, known by the words of Python's own error.
_PYTHON_SLIPS: list[Mistake] = [
    ("bitwise_xor|for \\^:", "^ is used for a power", "Python writes a power as **."),
    (
        "truth value of an array",
        "a whole array is used as one True or False",
        "Compare arrays one step at a time, and join the steps with & or |: (a < b) & (b < c).",
    ),
    (
        "multiply sequence|operand type.*'list'|concatenate list",
        "arithmetic is done on a list",
        "A list does not do sums item by item. An array does, or you can loop over the list.",
    ),
    ("operand type.*(method|function)'", "a function is named but not called", "Add its ()."),
]


class NotYet(AssertionError):
    """A verdict for the student. The grader copies `feedback` to their feedback page."""

    def __init__(self, problem: str, hint: str = "", heading: str = "Not yet") -> None:
        self.feedback = f"{heading}: {problem}" + (f"\nHint: {hint}" if hint else "")
        super().__init__(self.feedback)

    def _render_traceback_(self) -> list[str]:
        return self.feedback.splitlines()  # IPython shows this in place of a traceback


class Key(types.SimpleNamespace):
    """Reference functions and data makers. Empty until the hidden tests fill it."""

    def __init__(self) -> None:
        super().__init__(oracles={})

    def helper(self, function: Function) -> Function:
        setattr(self, function.__name__, function)
        return function

    def oracle(self, function: Function) -> Function:
        function.__qualname__ = function.__name__  # as error messages should call it
        self.oracles[function.__name__] = function
        return self.helper(function)


_tests: dict[str, Function] = {}


class Check:
    """What a question's test can ask of the answer called `name`."""

    def __init__(self, name: str, notebook: dict[str, Any]) -> None:
        self.name, self.notebook, self.is_hidden = name, notebook, False
        self.answer = self.lookup(name)
        self.names_used = _names_used(self.answer, notebook)

    def hidden(self) -> Key:
        """From here on, messages quote no data and no result."""
        self.is_hidden = True
        return _key_in(self.notebook)

    def lookup(self, name: str) -> Any:
        if name not in self.notebook:
            raise NotYet(
                f"{name} is not defined. Check the spelling, run its cell, then run this one.",
                heading="Not attempted",
            )
        return self.notebook[name]

    @staticmethod
    def table(columns: dict[str, Any]) -> Table:
        return Table().with_columns([(label, np.array(v)) for label, v in columns.items()])

    @staticmethod
    def require(condition: Any, mistake: str, hint: str = "") -> None:
        if not condition:
            raise NotYet(f"It looks as if {mistake}.", hint)

    def example(
        self,
        *args: Any,
        expect: Any,
        mistakes: Sequence[Mistake] = (),
        about: str = "",
        tolerance: float = 1e-6,
    ) -> None:
        got = self.call(*args, mistakes=mistakes, about=about)
        if args and not (about or self.is_hidden):
            about = f"the input {', '.join(map(_show, args))}"
        self.compare(got, expect, mistakes, about=about, tolerance=tolerance)

    def call(self, *args: Any, mistakes: Sequence[Mistake] = (), about: str = "") -> Any:
        got = self._run(args, mistakes, about)
        self.require(
            got is not None,
            f"{self.name} does not return its result",
            "print only shows a value. Is there a return, and is it always reached?",
        )
        return got

    def raises(self, error: type[Exception], *args: Any, about: str) -> None:
        hint = f"The question asks it to raise {error.__name__} then."
        other_error = (Exception, f"{self.name} raises another kind of error", hint)
        try:
            got = self._run(args, [other_error], about, allowed=(error,))
        except error:
            return
        self.require(not isinstance(got, error), "the error is returned, not raised", hint)
        self.require(False, f"{self.name} accepts {about}", hint)

    def plot(self, *args: Any) -> list[Any]:
        """Call a function that draws, and return the axes it drew on."""
        # As in a notebook, whatever is drawn after plt.show() goes in a new picture.
        with mock.patch.object(plt, "show", lambda *_, **__: plt.figure()):
            plt.close("all")
            try:
                self._run(args, (), "")
                axes = [ax for number in plt.get_fignums() for ax in plt.figure(number).axes]
            finally:
                plt.close("all")
        drawn = [ax for ax in axes if ax.has_data()]
        self.require(drawn, f"{self.name} draws nothing", "Call it yourself. Is there a picture?")
        return drawn

    def compare(
        self,
        got: Any,
        expect: Any,
        mistakes: Sequence[Mistake] = (),
        about: str = "",
        tolerance: float = 1e-6,
    ) -> None:
        if _same(got, expect, tolerance):
            return
        if self.is_hidden:
            problem = f"{self.name} passes the example, but is wrong on {about or 'other data'}."
        else:
            result = _wrong_form(got, expect) or _show(got)
            problem = f"{self.name} returned {result}{f' on {about}' if about else ''}."
        raise self._explain(problem, [m for m in mistakes if _same(got, m[0], tolerance)])

    def _run(
        self,
        args: tuple[Any, ...],
        mistakes: Sequence[Mistake],
        about: str,
        allowed: tuple[type[Exception], ...] = (),
    ) -> Any:
        self.require(
            callable(self.answer),
            f"{self.name} is not a function",
            f"Did a line such as {self.name} = ... reuse the name? Run the def again.",
        )
        given = copy.deepcopy(args)
        try:
            got = self.answer(*given)
        except allowed:
            raise
        except (Exception, SystemExit) as error:
            raise self._explain_error(error, mistakes, about) from None
        self.require(
            all(map(_unchanged, given, args)),
            f"{self.name} changes the data it is given",
            "Build a new list, array or table, and leave the caller's as it was.",
        )
        return got

    def _explain_error(
        self, error: BaseException, mistakes: Sequence[Mistake], about: str
    ) -> NotYet:
        stack = traceback.walk_tb(error.__traceback__)
        own = traceback.StackSummary.extract(f for f in stack if f[0].f_globals is self.notebook)
        if isinstance(error, NotImplementedError) and own and own[-1].name == self.name:
            return NotYet(
                f"{self.name} still holds the line raise NotImplementedError(). "
                "Put your code in its place, run that cell, then run this one.",
                heading="Not attempted",
            )
        if isinstance(error, NotImplementedError) and own:
            return NotYet(f"{self.name} calls {own[-1].name}, which is not written yet.")
        kind = next(c for c in type(error).__mro__ if c.__module__ == "builtins").__name__
        if self.is_hidden:
            problem = f"{self.name} stops with {kind} on {about or 'other data'}."
        else:
            problem = f"{self.name} stops{f' on {about}' if about else ''} with {kind}: {error}"
        if own:
            problem += f"\nIn {own[-1].name}, at the line: {own[-1].line}"
        known = [m for m in mistakes if isinstance(m[0], type) and isinstance(error, m[0])]
        known = known or [m for m in _PYTHON_SLIPS if re.search(m[0], str(error))]
        return self._explain(problem, known)

    def _explain(self, problem: str, matches: list[Mistake]) -> NotYet:
        # Choosing between two matches could send a student to mend code that is fine.
        if len({name for _, name, _ in matches}) == 1:
            return NotYet(f"{problem}\nIt looks as if {matches[0][1]}.", matches[0][2])
        if unused := _unused_arguments(self.answer):
            return NotYet(
                f"{problem}\nIt looks as if the argument {unused[0]} is never used.",
                "Is a fixed value, or a variable from elsewhere in the notebook, in its place?",
            )
        return NotYet(problem)


def answer_key(fill: Callable[[Key], None]) -> Key:
    """The key stays in the notebook, where the grader keeps it from the student's cells."""
    key = Key()
    _isolated(fill)(key)
    return key


def _key_in(notebook: dict[str, Any]) -> Key:
    return next((value for value in notebook.values() if type(value) is Key), Key())


def question(name: str) -> Callable[[Function], None]:
    """Run the decorated test on the notebook's answer called `name`."""

    def run(test: Function) -> None:
        notebook = test.__globals__
        _tests[name] = _isolated(test)
        if _key_in(notebook).oracles:
            failure = _grade(name, notebook)
            del _tests[name]  # it has a hidden part
        else:
            failure = _advise(name, notebook)
        if failure:
            raise failure from None
        print(f"Right: {name} passes this check. Grading will also try it on other data.")

    return run


def _advise(name: str, notebook: dict[str, Any]) -> NotYet | None:
    if not (failure := _attempt(name, notebook)):
        return None
    used = _names_used(notebook.get(name), notebook)
    if covered := sorted(_covered_names(used, notebook)):
        return NotYet(
            f"{name} needs {covered[0]}, but a line {covered[0]} = ... has reused that name.",
            "Rename your variable, restart the kernel and run the cells again.",
        )
    for earlier in _before(name, _tests):
        if earlier in used and _attempt(earlier, notebook):
            return NotYet(
                f"{name} uses {earlier}, which does not pass its own check.",
                f"Mend {earlier} first, then run this check again.",
            )
    return failure


def _grade(name: str, notebook: dict[str, Any]) -> NotYet | None:
    """One slip costs one question: an answer may lean on right versions of earlier ones."""
    used = _names_used(notebook.get(name), notebook)
    oracles = _key_in(notebook).oracles
    stand_ins = {n: oracles[n] for n in _before(name, oracles) if n in used}
    stand_ins |= _covered_names(used, notebook)
    with _replaced(notebook, stand_ins):
        failure = _attempt(name, notebook)
    return None if failure and stand_ins and not _attempt(name, notebook) else failure


def _attempt(name: str, notebook: dict[str, Any]) -> NotYet | None:
    states = random.getstate(), np.random.get_state()
    random.seed(1805)
    np.random.seed(1805)
    try:
        _tests[name](Check(name, notebook))
    except NotYet as failure:
        return failure
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
    return None


@contextmanager
def _replaced(notebook: dict[str, Any], stand_ins: dict[str, Any]) -> Iterator[None]:
    originals = {name: notebook[name] for name in stand_ins if name in notebook}
    notebook.update(stand_ins)
    try:
        yield
    finally:
        for name in stand_ins:
            notebook.pop(name, None)
        notebook.update(originals)


def _isolated(function: Function) -> Function:
    """The same function, out of reach of whatever the notebook has called np, sum or x."""
    names = {"np": np, "plt": plt, "Table": Table, "__builtins__": builtins}
    return types.FunctionType(function.__code__, names)


def _before(name: str, ordered: dict[str, Any]) -> list[str]:
    names = list(ordered)
    return names[: names.index(name)] if name in names else names


def _covered_names(used: set[str], notebook: dict[str, Any]) -> dict[str, Any]:
    """Tools such as sum or np that a variable of the same name now hides."""
    tools = {n: tool for n, tool in vars(builtins).items() if callable(tool)} | {"np": np}
    return {
        name: tools[name]
        for name in used & tools.keys() & notebook.keys()
        if not callable(notebook[name]) and notebook[name] is not np
    }


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _instructions(inner)


def _names_used(answer: Any, notebook: dict[str, Any]) -> set[str]:
    """Globals read and modules imported by a function or the notebook functions it calls."""
    names: set[str] = set()
    waiting = [answer]
    while waiting:
        function = waiting.pop()
        if inspect.isfunction(function) and function.__globals__ is notebook:
            steps = _instructions(function.__code__)
            new = {s.argval for s in steps if s.opname in ("LOAD_GLOBAL", "IMPORT_NAME")} - names
            names |= new
            waiting += map(notebook.get, new)
    return names


def _unused_arguments(answer: Any) -> list[str]:
    if not inspect.isfunction(answer):
        return []
    loads = [s.argval for s in _instructions(answer.__code__) if "LOAD_" in s.opname]
    read = {name for load in loads for name in (load if isinstance(load, tuple) else [load])}
    return [name for name in inspect.signature(answer).parameters if name not in read]


def _is_number(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _wrong_form(got: Any, expect: Any) -> str:
    """Climb from type to shape, and describe the first rung on which `got` fails."""
    forms: list[tuple[Any, Any, str]] = [
        ((bool, np.bool_), (bool, np.bool_), "True or False"),
        (str, str, "a string"),
        (Table, Table, "a Table"),
        (dict, dict, "a dictionary"),
        (np.ndarray, np.ndarray, "an array (np.array makes one)"),
        (list, (list, tuple), "a list"),
        (tuple, (list, tuple, np.ndarray), "a tuple"),
    ]
    wanted = next((w for e, g, w in forms if isinstance(expect, e) and not isinstance(got, g)), "")
    if _is_number(expect) and not _is_number(got):
        wanted = "one number"
    if wanted:
        return f"a value of type {type(got).__name__}, where the question asks for {wanted}"
    if isinstance(expect, Table) and got.labels != expect.labels:
        return f"the columns {got.labels}, where the question asks for {expect.labels}"
    if isinstance(expect, np.ndarray | list | tuple):
        shape, wanted_shape = (getattr(v, "shape", None) or (_length(v),) for v in (got, expect))
        if shape != wanted_shape:
            return f"a result of shape {shape}, where the question asks for {wanted_shape}"
    return ""


def _length(values: Any) -> int:
    return 0 if isinstance(values, np.ndarray) else len(values)  # a 0-d array has no len


def _same(got: Any, expect: Any, tolerance: float) -> bool:
    if isinstance(expect, type) or _wrong_form(got, expect):
        return False
    if isinstance(expect, Table):
        return _same(got.columns, expect.columns, tolerance)
    if isinstance(expect, dict):
        return set(got) == set(expect) and all(_same(got[k], expect[k], tolerance) for k in expect)
    if _is_number(expect):
        got, expect = np.array(float(got)), np.array(float(expect))
    if isinstance(expect, np.ndarray) and {got.dtype.kind, expect.dtype.kind} <= set("fiu"):
        close = np.isclose(np.asarray(got), expect, tolerance, tolerance, equal_nan=True)
        return bool(close.all())
    if isinstance(expect, np.ndarray | list | tuple):
        return all(_same(a, b, tolerance) for a, b in zip(got, expect, strict=True))
    return str(got) == str(expect)


def _unchanged(after: Any, before: Any) -> bool:
    is_data = isinstance(before, Table | dict | np.ndarray | list | tuple)
    return not is_data or _same(after, before, 0)


def _show(value: Any) -> str:
    if _is_number(value):
        return f"{round(float(value), 12) + 0:.6g}"  # rounding noise would only distract
    if isinstance(value, np.ndarray | list | tuple):
        return f"[{', '.join(map(_show, value[:6]))}{', ...' if len(value) > 6 else ''}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k!r}: {_show(v)}" for k, v in list(value.items())[:6]) + "}"
    if isinstance(value, Table):
        return f"(a table of {value.num_rows} rows)"
    return str(getattr(value, "__name__", "")) or reprlib.repr(value)
