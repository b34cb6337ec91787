"""JSON messages over a socket, one a line."""

import json
import socket
import threading
import time
from collections.abc import Callable
from typing import Any

MAX_MESSAGE = 32_000_000  # bytes


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self._buffer = bytearray()
        self._searched = 0
        self._sending = threading.RLock()

    def send(self, message: Any, default: Callable[[Any], Any] | None = None) -> bool:
        """Returns False, and sends nothing, if the message is too long."""
        line = json.dumps(message, default=default).encode()
        if len(line) >= MAX_MESSAGE:
            return False
        with self._sending:
            # The first newline ends a line that an interrupt may have cut short.
            self.connection.sendall(b"\n" + line + b"\n")
        return True

    def receive(self, timeout: float | None = None) -> Any:
        """The next message, or None once `timeout` has passed. Raises EOFError at the end."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while True:
            while (end := self._buffer.find(b"\n", self._searched)) >= 0:
                line, self._searched = self._buffer[:end], 0
                del self._buffer[: end + 1]
                try:
                    if line:
                        return json.loads(line)
                except (ValueError, RecursionError):
                    continue
            if len(self._buffer) > MAX_MESSAGE:
                self._buffer.clear()
            self._searched = len(self._buffer)
            if deadline is not None and time.monotonic() > deadline:
                return None
            self.connection.settimeout(timeout)
            try:
                received = self.connection.recv(1 << 17)
            except TimeoutError:
                return None
            if not received:
                raise EOFError
            self._buffer += received
