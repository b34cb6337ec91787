"""Describes an error: where it arose, and whether this machine could be its cause."""

import ast
import errno
import io
import re
import sys
import traceback
from collections.abc import Iterator
from types import FrameType, TracebackType

from .messages import CellError, Lack, Role
from .syntax import bound_names

_BY_ERRNO = {
    errno.ENOENT: Lack.FILE,
    errno.ENOTDIR: Lack.FILE,
    errno.EACCES: Lack.PERMISSION,
    errno.EROFS: Lack.PERMISSION,
    errno.EPERM: Lack.PERMISSION,
    errno.EOPNOTSUPP: Lack.NETWORK,  # as the sandbox refuses it
    errno.ENOSPC: Lack.DISK_SPACE,
    errno.EDQUOT: Lack.DISK_SPACE,
    errno.EFBIG: Lack.FILE_SIZE,
}
_SAME_ANYWHERE = (FileExistsError, IsADirectoryError, io.UnsupportedOperation)
# By name, since these libraries may not be installed.
_FROM_THE_SYSTEM = {
    *("BrokenExecutor", "CalledProcessError", "NoSuchProcess", "AccessDenied", "TclError"),
    *("UsageError", "ExecutableNotFound", "PyperclipException"),
}
_SAYS_THE_SYSTEM = re.compile(
    r"unable to open database|disk I/O|readonly database|can't start new thread"
    r"|is not a valid.* backend|unknown encoding: (?i:ansi|mbcs)|unsupported locale|'startfile'"
    # What works in the older or newer libraries that students commonly have.
    r"|was removed in|has been removed|was a deprecated alias"
    r"|'(?:DataFrame|Series)' object has no attribute '(?:append|applymap|iteritems|mad)'"
    r"|module '[\w.]+' has no attribute '(?:trapz|in1d|product|row_stack|get_cmap|batched|sumprod)'"
    r"|(?:fillna|read_csv)\(\) got an unexpected keyword argument '(?:method|delim_whitespace)'"
)


class Authors(dict[str, Role]):
    """Whose each cell's code is, by the file name that IPython compiled it under."""

    def __init__(self) -> None:
        self.optional_imports: dict[str, str] = {}  # the package that each name was to come from

    def note_optional_imports(self, tree: ast.Module) -> None:
        """A student's `try: import x` hides its failure until the name is used."""
        for attempt in (node for node in tree.body if isinstance(node, ast.Try)):
            for each in attempt.body:
                if isinstance(each, ast.Import | ast.ImportFrom):
                    package = getattr(each, "module", None) or each.names[0].name
                    self.optional_imports |= dict.fromkeys(bound_names([each]), package)

    def frames(self, trace: TracebackType | None) -> traceback.StackSummary:
        frames = traceback.walk_tb(trace)
        return traceback.StackSummary.extract(f for f in frames if f[0].f_code.co_filename in self)

    def test_is_running(self) -> list[FrameType]:
        """The stack, innermost first, if a test got here without the student's code."""
        frames = [frame for frame, _ in traceback.walk_stack(sys._getframe(1))]
        roles = {self.get(frame.f_code.co_filename) for frame in frames}
        return frames if Role.TEST in roles and Role.STUDENT not in roles else []


def describe(error: BaseException, authors: Authors, role: Role) -> CellError:
    frames = authors.frames(error.__traceback__)
    own = [frame for frame in frames if authors[frame.filename] == Role.STUDENT]
    is_verdict = type(error).__module__.partition(".")[0] == "selfcheck" and not own
    lacks = (found for cause in _causes(error) if (found := _lack(cause, authors, role)))
    lack, lacking = next(lacks, (None, ""))
    return CellError(
        name=type(error).__name__,
        message=text_of(error),
        builtin=next(c.__name__ for c in type(error).__mro__ if c.__module__ == "builtins"),
        line_number=(frames[0].lineno or 0) if frames else 0,
        line=(frames[0].line or "") if frames else "",
        student_line=(own[-1].line or "") if own else "",
        feedback=text_of(getattr(error, "feedback", "")) if is_verdict else "",
        lack=lack,
        lacking=lacking,
    )


def text_of(value: object) -> str:
    try:
        return str(value)[:2000]
    except Exception:
        return ""


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The error, and those that it was raised in place of."""
    cause: BaseException | None = error
    for _ in range(10):  # a chain can loop
        if cause is None:
            return
        yield cause
        cause = cause.__cause__ or cause.__context__


def _lack(error: BaseException, authors: Authors, role: Role) -> tuple[Lack, str] | None:
    frames = traceback.extract_tb(error.__traceback__, limit=-1)
    line = (frames[0].line or "") if frames else ""
    if frames and frames[0].filename in authors and line.startswith("raise "):
        return None
    if isinstance(error, ImportError):
        is_standard = error.name in sys.stdlib_module_names and error.name in sys.modules
        return None if is_standard else (Lack.PACKAGE, error.name or "")
    if isinstance(error, NameError) and error.name in authors.optional_imports:
        return Lack.PACKAGE, authors.optional_imports[error.name]
    if isinstance(error, MemoryError):
        return Lack.MEMORY, ""
    if getattr(error, "sqlite_errorname", "") == "SQLITE_FULL":
        return Lack.DISK_SPACE, ""
    if isinstance(error, OSError) and not isinstance(error, _SAME_ANYWHERE):
        usual = Lack.FILE if isinstance(error, FileNotFoundError) else Lack.SYSTEM
        if type(error).__name__ in ("URLError", "gaierror", "ConnectionError"):
            usual = Lack.NETWORK
        return _BY_ERRNO.get(error.errno or 0, usual), text_of(error.filename or "")

    classes = {kind.__name__ for kind in type(error).__mro__}
    needs_variable = "KeyError" in classes and bool(frames) and frames[0].name == "__getitem__"
    needs_variable = needs_variable and frames[0].filename.endswith(("os>", "os.py"))
    # An answer that asks for input while it is being tested is wrong on any machine.
    needs_keyboard = "StdinNotImplementedError" in classes and role != Role.TEST
    is_told = classes & _FROM_THE_SYSTEM or _SAYS_THE_SYSTEM.search(text_of(error))
    return (Lack.SYSTEM, "") if is_told or needs_variable or needs_keyboard else None
