"""Runs a notebook top to bottom under nbval, in an ordinary kernel as a reader would."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_client.kernelspec import find_kernel_specs
from nbconvert.filters import strip_ansi

from ..cells import language
from ..course.assignment import read_cells
from ..errors import CannotStart
from ..release.findings import Finding, cell_place
from ..words import command
from .errors import DOES_NOT_RAISE, CellFault, causes, error_fault

_NO_CELLS = 5  # pytest's exit status when there is nothing to run


def run_nbval(path: Path, shown: str, compare: bool, cell_seconds: float) -> list[Finding]:
    """`compare` holds each cell to the text output saved with it."""
    try:
        cells, metadata = read_cells(path)
    except CannotStart:
        return [Finding(shown, "", "It cannot be read as a notebook.", "Put back a good copy.")]
    kernel = metadata.get("kernelspec", {})
    options = ["--nbval" if compare else "--nbval-lax", f"--nbval-cell-timeout={cell_seconds}"]
    if kernel.get("name") not in find_kernel_specs():
        if language(kernel) != "python":
            problem = f"Its kernel, {kernel.get('name')}, is not installed here."
            return [Finding(shown, "", problem, "Install it.")]
        options.append("--nbval-current-env")
    failures, complaint = _pytest(path, options)
    faults = [(index, _fault(name, message)) for index, name, message in failures]
    findings = [
        Finding(shown, cell_place(i, cells[i]), f.problem, f.cure) for i, f in causes(faults)
    ]
    if complaint and not findings:
        cure = f"Run {command('pytest --nbval', shown)} to see more."
        return [Finding(shown, "", f"nbval could not run it ({complaint}).", cure)]
    return findings


def _pytest(path: Path, options: list[str]) -> tuple[list[tuple[int, str, str]], str]:
    """The cells that failed, and pytest's last words if it did not pass."""
    with TemporaryDirectory(prefix="autograder-") as scratch:
        report, settings = Path(scratch, "report"), Path(scratch, "pytest.ini")
        report.touch()
        settings.touch()  # so that the course's own pytest settings play no part
        plugins = (f"{__package__}.nbval_plugin", "nbval.plugin", "no:cacheprovider")
        command = [sys.executable, "-P", "-m", "pytest", "-q", "--noconftest", "-c", str(settings)]
        command += [word for plugin in plugins for word in ("-p", plugin)]
        environment = {
            "AUTOGRADER_NBVAL_REPORT": str(report),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTEST_ADDOPTS": "",
            "OPENBLAS_NUM_THREADS": "1",
        }
        result = subprocess.run(
            [*command, *options, "--rootdir=.", f"./{path.name}"],
            cwd=path.parent,
            env={k: v for k, v in os.environ.items() if k != "MPLBACKEND"} | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
        failures = [json.loads(line) for line in report.read_bytes().splitlines()]
    last_words = (result.stdout + result.stderr).strip().rpartition("\n")[2] or "it was stopped"
    return failures, "" if result.returncode in (0, _NO_CELLS) else last_words


def _fault(name: str, message: str) -> CellFault:
    message = strip_ansi(message)
    if not (name or message):
        return DOES_NOT_RAISE
    if name:
        return error_fault(name, message)
    lines = [line[:160] for line in message.splitlines() if line.strip()][:12]
    return CellFault(
        "\n".join(["Its output differs from the one saved with it.", *lines]),
        "If the new output is right, run all the cells and save. If it varies from run to run, "
        "seed or round it, or tag the cell nbval-ignore-output.",
    )
