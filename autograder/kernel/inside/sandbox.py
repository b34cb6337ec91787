"""Shuts this process, and all that it starts, into one folder. Linux only.

Landlock guards files and signals, and seccomp the rest. A cold kernel gets here through
`python -m autograder.kernel.inside.sandbox RULES COMMAND...`.
"""

import ctypes
import json
import os
import resource
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import landlockpy
from landlockpy import AccessFS, AccessNet, Ruleset, Scope

from . import mounts, syscalls

_READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
_OWN = ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK | AccessFS.IOCTL_DEV)
_SET_DUMPABLE = 4
_CAPABILITY_VERSION = 0x20080522


@cache
def why_unavailable() -> str:
    # Before its third version, Landlock cannot stop a file from being truncated.
    if not landlockpy.supported() or landlockpy.abi_version() < 3:
        return "its Linux is older than 6.2, or has Landlock turned off"
    if not syscalls.available():
        return "libseccomp is not installed"
    return ""


def prepare() -> None:
    """Do once, before forking, what `enter` would otherwise do in every kernel."""
    if not why_unavailable():
        mounts.can_hide_processes()


def enter(rules: dict[str, Any]) -> None:
    _limit_resources(rules["limits"])
    if rules["confined"]:
        has_mounts, has_own_proc = mounts.available(), mounts.can_hide_processes()
        if has_mounts:
            mounts.make_private(rules["writable"])
        if has_own_proc:
            mounts.hide_other_processes()
        _restrict_files(rules, has_mounts, has_own_proc)
        _drop_capabilities()
        syscalls.restrict(landlockpy.abi_version(), rules["network"], has_mounts)
    os.chdir(rules["folder"])
    mounts.end_with_parent()


def forbid_inspection() -> None:
    """Keep the same user's other processes out of this one's memory, and out of its forks'."""
    ctypes.CDLL(None).prctl(_SET_DUMPABLE, 0, 0, 0, 0)


def _limit_resources(limits: dict[str, Any]) -> None:
    for limit, wanted in (
        (resource.RLIMIT_DATA, limits["memory_mb"] * 1_000_000),
        (resource.RLIMIT_FSIZE, limits["file_mb"] * 1_000_000),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError):  # the system's own limit is lower already
            resource.setrlimit(limit, (wanted, wanted))
    with suppress(OSError):  # if the machine runs out of memory, lose a kernel and not the grader
        Path("/proc/self/oom_score_adj").write_text("1000")


def _restrict_files(rules: dict[str, Any], has_mounts: bool, has_own_proc: bool) -> None:
    grants = [
        (rules["folders"], _READ_FILE | AccessFS.READ_DIR),
        (rules["files"], _READ_FILE),
        (rules["listable"], AccessFS.READ_DIR),
        (["/proc" if has_own_proc else "/proc/self"], AccessFS.READ_FILE | AccessFS.READ_DIR),
        (_DEVICES, AccessFS.READ_FILE | AccessFS.WRITE_FILE),
        ([rules["writable"], *(["/dev/shm"] if has_mounts else [])], _OWN),
    ]
    scopes = Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET
    with Ruleset(handled_net=AccessNet.NONE, scoped=scopes) as ruleset:
        for paths, access in grants:
            for path in paths:
                try:
                    ruleset.allow_path(path, access)
                except (FileNotFoundError, PermissionError):
                    continue
        ruleset.restrict()


def _drop_capabilities() -> None:
    header, nothing = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    mounts.call_libc("capset", header, nothing)


if __name__ == "__main__":
    enter(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))
    os.execvp(sys.argv[2], sys.argv[2:])
