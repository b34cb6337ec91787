"""The warm process. It imports libraries once, then forks a fresh kernel for each notebook.

It is told module names and folder names, and never sees a notebook.
"""

import gc
import importlib
import json
import os
import signal
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from typing import Any, NoReturn

from . import plotting, sandbox
from .channel import Channel
from .shell import WarmShell


def main() -> None:
    control = socket.socket(fileno=int(sys.argv.pop()))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    shell = WarmShell()
    shell.rehearse()
    running: set[int] = set()
    ending: set[int] = set()
    try:
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, 1 << 17, 1)
            if not message:
                return
            request = json.loads(message)
            if "preload" in request:
                control.send(json.dumps(_preload(shell, request["preload"])).encode())
            elif "end" in request:
                # Reaped only now, so the grader can never signal a reused process id.
                running.discard(request["end"])
                ending = {p for p in ending | {request["end"]} if not os.waitpid(p, os.WNOHANG)[0]}
            elif pid := _fork(request["rules"]):
                running.add(pid)
                os.close(descriptors[0])
            else:
                control.close()
                _become_kernel(shell, Channel(socket.socket(fileno=descriptors[0])), request)
    finally:  # the grader has finished, or has been killed
        for pid in running:
            with suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
        os._exit(0)


def _fork(rules: dict[str, Any]) -> int:
    if not rules["confined"]:
        sandbox.forbid_inspection()
    return os.fork()


def _preload(shell: WarmShell, modules: list[str]) -> str:
    """Import what can be imported. Returns why it is no longer safe to fork, if it is not."""
    gc.disable()
    could_draw = "matplotlib.pyplot" in sys.modules
    for name in modules:
        with suppress(Exception, SystemExit):
            importlib.import_module(name)
    if not could_draw and "matplotlib.pyplot" in sys.modules:
        try:
            plotting.prepare(shell.shell)
        except Exception as error:  # it leans on private parts, and may now be half done
            return f"this version of matplotlib cannot be prepared ({error!r})"
    sandbox.prepare()
    gc.freeze()  # or each fork's first collection would copy every page
    gc.enable()
    return "" if threading.active_count() == 1 else "a library starts a thread as it is imported"


def _become_kernel(shell: WarmShell, channel: Channel, request: dict[str, Any]) -> NoReturn:
    try:
        os.setsid()
        channel.send(["started", {"pid": os.getpid()}])
        os.environ.update(request["environment"])
        tempfile.tempdir = None
        try:
            sandbox.enter(request["rules"])
        except OSError as error:
            channel.send(["failed", {"reason": str(error)}])
            raise
        if "numpy.random" in sys.modules:  # Python reseeds its own generator after a fork
            sys.modules["numpy.random"].seed()
        shell.serve(channel)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
