"""What the warm and the cold kernel have in common."""

from typing import Protocol

from ..cells import Json
from .inside.probe.messages import Step

Message = tuple[str, Json]
START_SECONDS = 120


class KernelDied(Exception):
    pass


class Kernel(Protocol):
    pid: int

    def execute(self, step: Step) -> None:
        """Start a cell. Its Jupyter output messages follow, and then one of the kind "done"."""

    def receive(self, timeout: float) -> Message | None: ...

    def reply(self, text: str) -> None:
        """To a message of the kind "ask"."""

    def interrupt(self) -> None: ...

    def close(self) -> None:
        """End the kernel and everything that it started."""
