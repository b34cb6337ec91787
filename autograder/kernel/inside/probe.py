"""Watches each cell from inside an IPython kernel, and reports how it ended.

Cold kernels are sent this file as text, so it may import only the standard library.
"""

import linecache
import numbers
import subprocess
import sys
import traceback
from typing import Any

REPORT_TYPE = "application/x-autograder-report+json"
MAX_PRINTED = 1_000_000  # characters a cell; the grader keeps fewer still

_WARNINGS = {"warnings", "_py_warnings"}
# Whatever a student may have replaced to hide errors. It is put back before each test.
_MACHINERY = (
    *("run_cell", "_run_cell", "run_cell_async", "run_ast_nodes", "run_code", "should_run_async"),
    *("transform_cell", "transform_ast", "showtraceback", "_showtraceback", "showsyntaxerror"),
)


class Probe:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.role, self.printed, self.complained = "", 0, False
        self.results: list[Any] = []
        self.files: list[str] = []
        self.roles: dict[str, str] = {}
        self._cache_source = shell.compile.cache
        shell.compile.cache = self._remember_source
        shell.showtraceback = self._show_traceback
        shell._format_exception_for_storage = lambda error: {}  # a second, slow traceback
        shell.ask_exit = sys.exit  # exit() ends the cell, not the kernel
        shell.system = self._run_command
        shell.enable_gui = lambda gui=None: None
        self._machinery = [
            (owner, name, getattr(owner, name) if owner is shell else vars(owner)[name])
            for owner in (shell, *type(shell).__mro__)
            for name in _MACHINERY
            if owner is shell or name in vars(owner)
        ]
        self._rewriters = [list(rewriters) for rewriters in self._current_rewriters()]

    def begin(self, role: str) -> None:
        """`role` is "student", "given" or "test"."""
        if not self.role:  # not in __init__, as IPython resets `write` after the cell that runs it
            self._limit(sys.stdout)
            self._limit(sys.stderr)
        self.role, self.printed, self.results, self.files = role, 0, [], []
        self.shell.call_pdb = self.complained = False
        if self._finished not in self.shell.events.callbacks["post_run_cell"]:
            self.shell.events.register("post_run_cell", self._finished)
        if role == "test":
            self._restore_machinery()

    def end(self) -> None:
        errors = [
            error
            for result in self.results
            for error in (result.error_before_exec, result.error_in_exec)
            if error is not None
        ]
        report: dict[str, Any] = {"ran": bool(self.results), "complained": self.complained}
        if errors:
            report["error"] = self._describe(errors[0])
        elif self.results and self.role == "test":
            report["value"] = _as_score(self.results[-1].result)
        if self.role == "test":
            self._forget_test()
        self.shell.display_pub.publish({REPORT_TYPE: report})

    def _finished(self, result: Any) -> None:
        if result is not None:
            self.results.append(result)

    def _remember_source(self, *args: Any, **kwargs: Any) -> str:
        name: str = self._cache_source(*args, **kwargs)
        self.roles[name] = self.role
        self.files.append(name)
        return name

    def _current_rewriters(self) -> list[list[Any]]:
        manager = self.shell.input_transformer_manager
        return [
            self.shell.ast_transformers,
            self.shell.input_transformers_post,
            manager.cleanup_transforms,
            manager.line_transforms,
        ]

    def _restore_machinery(self) -> None:
        for owner, name, original in self._machinery:
            if vars(owner).get(name) is not original:
                setattr(owner, name, original)
        for current, original in zip(self._current_rewriters(), self._rewriters, strict=True):
            current[:] = original
        self.shell.custom_exceptions = ()
        self.shell.ast_node_interactivity = "last_expr"

    def _forget_test(self) -> None:
        """Keep hidden tests out of `In`, `%history` and later tracebacks."""
        history = self.shell.history_manager
        if self.results:
            history.input_hist_raw[-1] = history.input_hist_parsed[-1] = history._i00 = ""
            self.shell.user_ns.pop(f"_i{len(history.input_hist_raw) - 1}", None)
        for name in self.files:
            linecache.cache.pop(name, None)

    def _describe(self, error: BaseException) -> dict[str, Any]:
        frames = self._cell_frames(error.__traceback__)
        own = [frame for frame in frames if self.roles[frame.filename] == "student"]
        kinds = [kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins"]
        is_verdict = type(error).__module__ == "selfcheck" and not own
        return {
            "name": type(error).__name__,
            "kinds": kinds,
            "message": _message(error),
            "errno": getattr(error, "errno", None) if isinstance(error, OSError) else None,
            "line_number": frames[0].lineno if frames else None,
            "line": frames[0].line if frames else None,
            "student_line": own[-1].line if own else None,
            "feedback": _message(getattr(error, "feedback", "")) if is_verdict else "",
        }

    def _cell_frames(self, trace: Any) -> traceback.StackSummary:
        frames = traceback.walk_tb(trace)
        return traceback.StackSummary.extract(
            frame for frame in frames if frame[0].f_code.co_filename in self.roles
        )

    def _show_traceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """Name the notebook's own lines only. IPython's traceback takes far longer to draw."""
        kind, error, trace = exc_tuple or sys.exc_info()
        if kind is None or error is None:
            return
        if hasattr(error, "_render_traceback_"):
            lines = error._render_traceback_()
        else:
            lines = [
                f"{'In the cell' if f.name == '<module>' else f'In {f.name}'}, "
                f"line {f.lineno}: {f.line}"
                for f in self._cell_frames(trace)[-10:]
            ]
            lines.append(f"{kind.__name__}: {_message(error)}")
        self.shell._showtraceback(kind, _message(error), lines)

    def _run_command(self, command: str) -> None:
        """For `!command`. IPython's own way needs a terminal, which the box does not allow."""
        with subprocess.Popen(
            self.shell.var_expand(command, depth=1),
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                sys.stdout.write(line)
        self.shell.user_ns["_exit_code"] = process.returncode

    def _is_the_test_speaking(self) -> bool:
        """And not the student's code, or a warning."""
        frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
        roles = {self.roles.get(frame.f_code.co_filename) for frame in frames}
        modules = {frame.f_globals.get("__name__") for frame in frames}
        return "test" in roles and "student" not in roles and not modules & _WARNINGS

    def _limit(self, stream: Any) -> None:
        write, is_stderr = stream.write, stream is sys.stderr

        def limited(text: str) -> int:
            if self.printed < MAX_PRINTED:
                if is_stderr and self.role == "test" and not self.complained:
                    self.complained = self._is_the_test_speaking()
                write(text[: MAX_PRINTED - self.printed])
                self.printed += len(text)
            return len(text)

        stream.write = limited


def _message(value: object) -> str:
    try:
        return str(value)[:2000]
    except Exception:
        return ""


def _as_score(value: Any) -> bool | str | None:
    """True or False, a number as text (JSON has no NaN), or None for anything else."""
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, numbers.Number):
        try:
            return repr(float(value))  # type: ignore[arg-type]
        except OverflowError:
            return "inf"
        except TypeError:
            return None
    return None
