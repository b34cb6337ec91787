"""Times the round trip from a Canvas zip to the filled grade file, for classes of two sizes.

    python -m benchmarks.round_trip [SMALL LARGE]

Every notebook is really run. The assignment is small, so that the grader's own bookkeeping, which
is what could grow faster than the class, is not lost among the students' plots.
"""

import csv
import json
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import nbformat
from nbformat import v4

from .measure import Timing, heading, row, timed

QUESTIONS = 8
STEPS = {
    "grade": ("grade", "ps1", "submissions.zip"),
    "grade again": ("grade", "ps1", "submissions.zip"),
    "feedback": ("feedback", "ps1", "--zip", "feedback.zip"),
    "export": ("export", "ps1", "--into", "canvas.csv", "-o", "upload.csv"),
    "report": ("report", "ps1"),
}


def write_course(folder: Path) -> None:
    def cell(name: str, source: str, **flags: Any) -> Any:
        defaults = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        metadata = {"nbgrader": {"grade_id": name, **defaults, **flags}}
        return v4.new_code_cell(source, metadata=metadata)

    cells = []
    for n in range(QUESTIONS):
        answer = (
            f"def add_{n}(x):\n    ### BEGIN SOLUTION\n    return x + {n}\n    ### END SOLUTION"
        )
        cells.append(cell(f"answer_{n}", answer, solution=True))
        test = f"assert add_{n}(1) == {n + 1}"
        cells.append(cell(f"test_{n}", test, grade=True, locked=True, points=1))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    (folder / "source" / "ps1").mkdir(parents=True)
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, folder / "source" / "ps1" / "ps1.ipynb")
    (folder / "nbgrader_config.py").write_text(
        'c.Autograder.late = {"ps1": {"due": "2027-01-31 17:00 UTC", "percent_per_day": 10}}\n'
    )


def write_class(folder: Path, size: int) -> dict[str, str]:
    """Each student gets right the questions that their number's bits pick. Returns their marks."""
    notebook = json.loads((folder / "release" / "ps1" / "ps1.ipynb").read_bytes())
    lines = ["Student,ID,Section,ps1 (1)", f"    Points Possible,,,{QUESTIONS}"]
    marks = {}
    with zipfile.ZipFile(folder / "submissions.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for student in range(10_000, 10_000 + size):
            right = [student >> n & 1 for n in range(QUESTIONS)]
            for n, is_right in enumerate(right):
                source = f"def add_{n}(x):\n    return x + {n if is_right else -1}"
                notebook["cells"][2 * n]["source"] = source
            archive.writestr(f"invented_{student}_{student}7_ps1.ipynb", json.dumps(notebook))
            lines.append(f"Invented {student},{student},A,")
            marks[str(student)] = str(sum(right))
    (folder / "canvas.csv").write_text("\n".join(lines))
    return marks


def measure(folder: Path, *arguments: str) -> Timing:
    return timed(folder, ["autograder", *arguments], with_kernels=True)


def round_trip(size: int) -> dict[str, Timing]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_course(folder)
        measure(folder, "build")
        expected = write_class(folder, size)
        figures = {step: measure(folder, *arguments) for step, arguments in STEPS.items()}
        with (folder / "upload.csv").open(newline="") as file:
            uploaded = {row["ID"]: row["ps1 (1)"] for row in csv.DictReader(file) if row["ID"]}
        with zipfile.ZipFile(folder / "feedback.zip") as archive:
            if uploaded != expected or len(archive.namelist()) != size:
                sys.exit(f"The marks or the feedback for {size} students came out wrong.")
    steps = figures.values()
    return figures | {"all": Timing(sum(t.seconds for t in steps), max(t.megabytes for t in steps))}


def main() -> None:
    sizes = [int(argument) for argument in sys.argv[1:]] or [100, 1000]
    runs = [round_trip(size) for size in sizes]
    heading("Step", *(f"{size:,} students" for size in sizes))
    for step in runs[0]:
        row(step, *(f"{run[step].seconds:.1f} s, {run[step].megabytes:.0f} MB" for run in runs))


if __name__ == "__main__":
    main()
