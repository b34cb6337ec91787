"""Runs a notebook's cells so that one accident costs one cell."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from ..cells import Json
from ..errors import Held
from .kernels import Kernels
from .outputs import CellRun, Collector
from .protocol import Kernel, KernelDied

_TICK = 0.25  # seconds between looks at the clock and the kernel's memory
_GRACE = 2.0  # seconds in which an interrupted cell must stop
_MOST_PROCESSES = 200

Step = tuple[str, str]  # a cell's source, and its role: "student", "given" or "test"


class Stopwatch:
    """Elapsed time, less what a process spent queueing for a core on a busy machine."""

    def __init__(self, pid: int) -> None:
        self._statistics = Path(f"/proc/{pid}/schedstat")
        self._queued = 0.0
        self._start = self._now()

    def _now(self) -> float:
        with suppress(OSError):
            self._queued = int(self._statistics.read_bytes().split()[1]) / 1e9
        return time.monotonic() - self._queued

    @property
    def seconds(self) -> float:
        return self._now() - self._start


class NotebookRunner:
    """Runs the notebooks of one submission, which share one time limit."""

    def __init__(self, kernels: Kernels) -> None:
        self._kernels, self._limits = kernels, kernels.box.limits
        self._seconds_left = self._limits.submission_seconds

    def run(
        self,
        steps: dict[int, Step],
        kernelspec: Json,
        files: dict[str, bytes],
        afterwards: Callable[[Path], None] = lambda folder: None,
    ) -> dict[int, CellRun]:
        """After a cell takes the kernel with it, start again without that cell."""
        runs: dict[int, CellRun] = {}
        skipped: set[int] = set()
        died_once: set[int] = set()
        while len(runs) < len(steps):
            with self._kernels.start(kernelspec, files, afterwards) as kernel:
                for index, step in steps.items():
                    if index in skipped:
                        continue
                    size_so_far = sum(run.size for at, run in runs.items() if at < index)
                    run, survived = self._run_cell(kernel, step, size_so_far)
                    if run.accident == "died" and index not in died_once:
                        died_once.add(index)  # something else may have killed it, so try again
                        break
                    runs.setdefault(index, run)
                    if not survived or (run.accident and step[1] == "test"):
                        skipped.add(index)
                    if not survived:
                        break
        return runs

    def _run_cell(self, kernel: Kernel, step: Step, size_so_far: int) -> tuple[CellRun, bool]:
        collector = Collector(self._limits.output_lines, size_so_far)
        stopwatch = Stopwatch(kernel.pid)
        try:
            kernel.execute(*step)
            survived = self._follow(kernel, collector, stopwatch)
            # What the cell filled would starve the later ones.
            if "MemoryError" in str(collector.run.error) and self._memory_used(kernel) > 0.5:
                collector.run.accident, survived = "memory", False
        except KernelDied:
            collector.run.accident, survived = collector.run.accident or "died", False
        self._seconds_left -= stopwatch.seconds
        run = collector.run
        if run.accident:
            name, message = self._describe(run.accident)
            run.has_error = False
            collector.add_error(name, message, [f"{name}: {message}"])
        return run, survived

    def _follow(self, kernel: Kernel, collector: Collector, stopwatch: Stopwatch) -> bool:
        """Collect a cell's messages until it ends. False if the kernel must be replaced."""
        run, next_look = collector.run, time.monotonic() + _TICK
        while True:
            kind, content = kernel.receive(_TICK) or ("", {})
            if kind == "done":
                if "status" in content:  # a kernel with no probe
                    run.report = {"ran": content["status"] == "ok", "is_foreign": True}
                return True
            with suppress(KeyError, TypeError, AttributeError):  # not a well-formed output
                collector.add(kind, content)
            if time.monotonic() < next_look:
                continue
            next_look, seconds = time.monotonic() + _TICK, stopwatch.seconds
            if self._kernels.is_closed:
                raise Held("Grading was stopped.")
            if seconds > self._seconds_left:
                raise Held(
                    f"It ran for over {self._limits.submission_seconds:g} seconds in all. Look "
                    "for the cause, or raise c.Autograder.submission_seconds and grade again."
                )
            if self._memory_used(kernel) > 1:
                run.accident = "memory"
                return False
            if _processes_started(kernel) > _MOST_PROCESSES:
                run.accident = "processes"
                return False
            if seconds > self._limits.cell_seconds and not run.accident:
                run.accident = "timeout"
                kernel.interrupt()
            elif seconds > self._limits.cell_seconds + _GRACE:
                return False

    def _memory_used(self, kernel: Kernel) -> float:
        """As a share of the limit. Linux enforces it too, but not on shared memory."""
        try:
            process = psutil.Process(kernel.pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                raise KernelDied
            usage = process.memory_info()
        except psutil.Error:
            return 0
        return float(max(usage.rss, getattr(usage, "data", 0) * 0.9) / self._limits.memory_bytes)

    def _describe(self, accident: str) -> tuple[str, str]:
        seconds, megabytes = self._limits.cell_seconds, self._limits.memory_bytes / 1e6
        return {
            "timeout": ("CellTimeoutError", f"The cell was stopped after {seconds:g} seconds."),
            "memory": ("MemoryError", f"The cell needed over {megabytes:g} MB of memory."),
            "processes": ("OSError", f"The cell started over {_MOST_PROCESSES} processes."),
            "died": ("DeadKernelError", "The kernel died while running this cell."),
        }[accident]


def _processes_started(kernel: Kernel) -> int:
    try:
        return len(psutil.Process(kernel.pid).children(recursive=True))
    except psutil.Error:
        return 0
