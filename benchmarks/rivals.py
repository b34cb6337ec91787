"""Other ways to grade the benchmark's class, and the cost of the students' code alone.

Run `python -m benchmarks.rivals --otter PATH`, naming Otter's command in its own environment.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import click

from .measure import ENVIRONMENT, heading, row, timed
from .speed import built_course
from .workload import NAME, TESTS


def _two_nbgraders(course: Path) -> float:
    students = sorted(path.name for path in (course / "submitted").iterdir())
    halves = (",".join(students[start::2]) for start in (0, 1))
    exclusions = (f"--CourseDirectory.student_id_exclude={half}" for half in halves)
    return timed(course, *(["nbgrader", "autograde", NAME, skip] for skip in exclusions)).seconds


def _otter(course: Path, otter: Path) -> float:
    (course / "tests").mkdir()
    for name, test in TESTS.items():
        suite = {"type": "doctest", "cases": [{"code": f">>> {test}\n", "hidden": False}]}
        text = f"OK_FORMAT = True\ntest = { ({'name': name, 'points': 1, 'suites': [suite]})!r}"
        (course / "tests" / f"{name}.py").write_text(text)
    timed(course, [str(otter), "generate"])
    commands = []
    for path in sorted(course.glob("submitted/*/*/*.ipynb")):
        notebook = json.loads(path.read_bytes())  # Otter keeps tests outside the notebook
        notebook["cells"] = [c for c in notebook["cells"] if c["source"] not in TESTS.values()]
        path.write_text(json.dumps(notebook))
        commands.append([str(otter), "run", "-o", str(path.parent), str(path)])
    pairs = (commands[start : start + 2] for start in range(0, len(commands), 2))
    seconds = sum(timed(course, *pair).seconds for pair in pairs)
    results = [json.loads(path.read_bytes()) for path in course.glob("submitted/*/*/results.json")]
    if not any(test.get("score") for result in results for test in result["tests"]):
        sys.exit("Otter gave no marks.")
    return seconds


@click.command()
@click.option("--students", default=20, show_default=True)
@click.option("--otter", type=click.Path(exists=True, path_type=Path, resolve_path=True))
def main(students: int, otter: Path | None) -> None:
    ENVIRONMENT["PYTHONPATH"] = os.getcwd()
    with tempfile.TemporaryDirectory() as name:

        def course(label: str, size: int = students, plots: bool = True) -> Path:
            return built_course(Path(name, label), size, plots)

        heading("Two at a time", "Submissions", "Seconds a submission")
        for plots in (True, False):
            folder = course(f"floor-{plots}", 100, plots)
            timed(folder, [sys.executable, "-m", "benchmarks.floor", "seconds"])
            label = f"The students' code alone, {'with' if plots else 'without'} plots"
            row(label, 100, f"{float((folder / 'seconds').read_text()) / 100:.3f}")
        row("`nbgrader autograde`, with plots", students, _two_nbgraders(course("two")) / students)
        if otter:
            row("`otter run`, with plots", students, _otter(course("otter"), otter) / students)


if __name__ == "__main__":
    main()
