"""How much time, memory and how many processes a kernel and its children are using."""

import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

from .protocol import KernelDied


class Meter:
    """For one cell. Time spent queueing for a core on a busy machine is left out."""

    def __init__(self, pid: int, examiner_pid: int = 0) -> None:
        self._pid, self._examiner_pid, self._last_look = pid, examiner_pid, time.monotonic()
        self._schedules: dict[str, tuple[float, float]] | None = None  # most cells end first
        self._unhindered = self._computing = 0.0

    def seconds(self) -> float:
        unseen = time.monotonic() - self._last_look
        # Code that starts many busy threads makes its own queue, and gains no time by it.
        return max(self._unhindered, self._computing / (os.cpu_count() or 1)) + unseen

    def look(self) -> None:
        """Call it often: a thread that comes and goes between two looks is not seen."""
        now, schedules = time.monotonic(), _schedules(self._pid)
        if self._examiner_pid:  # the kernel waits while the examiner, or this thread, queues
            schedules |= _schedules(self._examiner_pid)
            with suppress(OSError, ValueError):
                schedules["relay"] = _schedule(Path("/proc/thread-self"))
        if self._schedules is not None:
            elapsed, queued = now - self._last_look, 0.0
            for task, (running, waiting) in schedules.items():
                had_run, had_waited = self._schedules.get(task, (0, 0))
                self._computing += running - had_run
                queued += waiting - had_waited
            self._unhindered += elapsed - min(queued, 2 * elapsed)  # waits are counted as they end
        self._last_look, self._schedules = now, schedules

    def processes_and_memory(self) -> tuple[int, float]:
        """The memory is the most that one of them has, in bytes. Shared memory counts too."""
        processes, most = [], 0.0
        with suppress(psutil.Error):
            kernel = psutil.Process(self._pid)
            if kernel.status() == psutil.STATUS_ZOMBIE:
                raise KernelDied
            processes = [kernel, *kernel.children(recursive=True)]
        for process in processes:
            with suppress(psutil.Error):
                usage = process.memory_info()
                most = max(most, usage.rss, getattr(usage, "data", 0) * 0.9)
        return len(processes), most


def _schedules(pid: int) -> dict[str, tuple[float, float]]:
    """For each thread of a process and its children: seconds run and queued. Linux only."""
    found, waiting = {}, [str(pid)]
    while waiting:
        folder = f"/proc/{waiting.pop()}/task"
        with suppress(OSError, ValueError):
            for task in os.listdir(folder):
                found[task] = _schedule(Path(folder, task))
                waiting += Path(folder, task, "children").read_text().split()
    return found


def _schedule(task: Path) -> tuple[float, float]:
    running, queued, _ = (task / "schedstat").read_bytes().split()
    return int(running) / 1e9, int(queued) / 1e9
