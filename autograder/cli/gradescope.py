from pathlib import Path

from ..files import write_atomically
from ..gradescope.package import gradescope_zip
from .opening import open_assignment
from .summary import say_edits
from .terminal import say


def run(folder: Path, name: str, output: Path, memory_mb: int, minutes: int) -> int:
    course, assignment = open_assignment(folder, name)
    course.refuse_to_overwrite(output)
    write_atomically(output, gradescope_zip(course, assignment, memory_mb, minutes))
    cells = [cell for master in assignment.masters for cell in master.cells if cell.points]
    say(f"Wrote {output}. It holds the solutions, so keep it private.")
    say(f"  Autograder points: {sum(cell.points for cell in cells if cell.is_test):g}")
    if manual := [f"{cell.grade_id} ({cell.points:g})" for cell in cells if not cell.is_test]:
        say(f"  To add as manually graded questions: {', '.join(manual)}")
    say_edits(assignment)
    say("Next: in a Gradescope programming assignment, upload it under Configure Autograder.")
    return 0
