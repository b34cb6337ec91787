"""Times whole commands, as a user would run them."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SCRIPTS = Path(sys.executable).parent
# Without compiled bytecode, nbgrader would look twice as slow as it is.
ENVIRONMENT = {name: v for name, v in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
ENVIRONMENT["PATH"] = os.pathsep.join([str(SCRIPTS), *os.get_exec_path()])


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float  # the peak resident memory of the command's own process


def timed(folder: Path, *commands: list[str], with_kernels: bool = False) -> Timing:
    """Run the commands side by side, and stop the benchmark if one fails."""
    with tempfile.TemporaryFile() as log:
        start, peak = time.perf_counter(), 0
        processes = [
            psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=subprocess.STDOUT)
            for command in commands
        ]
        while running := [process for process in processes if process.poll() is None]:
            with suppress(psutil.Error):
                family = [running[0], *(running[0].children(True) if with_kernels else ())]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1 if with_kernels else 0.01)  # listing them is slow
        seconds = time.perf_counter() - start
        if any(process.returncode for process in processes):
            log.seek(0)
            sys.exit(f"{commands[0]} failed:\n{log.read().decode(errors='replace')[-2000:]}")
    return Timing(seconds, peak / 1e6)


def row(*cells: object) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))
