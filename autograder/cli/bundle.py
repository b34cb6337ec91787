from pathlib import Path

from ..errors import CannotStart
from ..files import write_atomically
from ..release.bundle import students_zip
from .handing_out import prepare
from .opening import open_course
from .terminal import say


def run(folder: Path, assignments: list[str], output: Path) -> int:
    if output.suffix.lower() != ".zip" or output.is_dir():
        raise CannotStart(f"{output} is not the name of a zip file. Try -o students.zip.")
    course = open_course(folder)
    course.refuse_to_overwrite(output)
    prepared = prepare(course, assignments)
    write_atomically(output, students_zip(prepared.handout))
    prepared.say_written(output, "with their data and an environment file")
    source = course.directory.source_directory
    say(f"Next: give students the zip. Keep {source}/ private: it holds the solutions.")
    return 1 if prepared.handout.left_out else 0
