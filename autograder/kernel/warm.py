"""The grader's handle on the warm process and on the kernels forked from it. Linux only."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress

from ..cells import Json
from ..errors import Held
from .inside.channel import Channel
from .inside.probe.messages import Step
from .policy import base_environment, font_cache, home_environment
from .protocol import START_SECONDS, KernelDied, Message

_REPLY_SECONDS = 20  # a kernel that has asked is waiting, and reads at once


class WarmProcess:
    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment
        self._home = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._unanswered = 0
        home = home_environment(self._home.name) | {"MPLCONFIGDIR": font_cache()}
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.inside.zygote", str(theirs.fileno())],
                cwd=self._home.name,
                env=base_environment() | home | environment,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def preload(self, modules: list[str]) -> None:
        """Returns at once, so that the imports overlap the grader's own."""
        with suppress(OSError):
            self._control.send(json.dumps({"preload": modules}).encode())
        self._unanswered += 1

    def why_unusable(self) -> str:
        """Waits for the imports. Empty if kernels can be forked."""
        self._control.settimeout(START_SECONDS)
        try:
            while self._unanswered:
                if reason := json.loads(self._control.recv(4096)):
                    return str(reason)
                self._unanswered -= 1
        except (OSError, ValueError):
            return "the warm process did not start with these versions of IPython and ipykernel"
        return ""

    def fork(self, rules: Json, environment: dict[str, str]) -> "WarmKernel":
        ours, theirs = socket.socketpair()
        request = json.dumps({"rules": rules, "environment": environment}).encode()
        with theirs:
            socket.send_fds(self._control, [request], [theirs.fileno()])
        return WarmKernel(self, Channel(ours))

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def release(self, pid: int) -> None:
        with suppress(OSError):
            self._control.send(json.dumps({"end": pid}).encode())

    def close(self) -> None:
        self._control.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0 if self._unanswered else 5)
        self._process.kill()
        self._process.wait()
        self._home.cleanup()


class WarmKernel:
    def __init__(self, origin: WarmProcess, channel: Channel) -> None:
        self._origin, self._channel, self.pid = origin, channel, 0
        kind = ""
        content: Json = {}
        with suppress(KernelDied):
            self.pid = (self.receive(START_SECONDS) or ("", {}))[1].get("pid", 0)
            kind, content = self.receive(START_SECONDS) or ("", {})
        if kind != "ready":
            self.close()
            raise Held(f"The kernel did not start ({content.get('reason', 'no reply')}).")

    def execute(self, step: Step) -> None:
        self._send(vars(step), START_SECONDS)

    def reply(self, text: str) -> None:
        self._send(text, _REPLY_SECONDS)

    def _send(self, message: object, seconds: float) -> None:
        try:
            self._channel.connection.settimeout(seconds)
            self._channel.send(message)
        except OSError as error:
            raise KernelDied from error

    def receive(self, timeout: float) -> Message | None:
        try:
            message = self._channel.receive(timeout)
        except (EOFError, OSError) as error:
            raise KernelDied from error
        match message:
            case [str(kind), dict(content)]:
                return kind, content
        return None

    def interrupt(self) -> None:
        self._signal(signal.SIGINT)

    def close(self) -> None:
        self._signal(signal.SIGKILL)
        self._channel.connection.close()
        if self.pid:
            self._origin.release(self.pid)

    def _signal(self, number: int) -> None:
        if self.pid:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, number)
