from pathlib import Path

from ..course.folder import Course
from ..errors import CannotStart
from ..files import write_atomically
from ..release.build import build
from ..release.bundle import students_bundle, title
from ..words import count
from .common.findings import say_findings
from .common.terminal import progress, say


def run(folder: Path, assignments: list[str], output: Path) -> int:
    if output.suffix.lower() != ".zip" or output.is_dir():
        raise CannotStart(f"{output} is not the name of a zip file. Try -o students.zip.")
    course = Course.load(folder)
    names = sorted(set(map(course.find_assignment, assignments))) or course.assignments()
    with course.locked():
        # Built afresh, so that nothing stale or stray in release/ goes out.
        built = {name: build(course, name) for name in progress(names, len(names), "Building")}
        bundle = students_bundle(course, names)
    write_atomically(output, bundle.zipped(title(course)))
    say_findings(bundle.left_out)
    contents = f"{count(bundle.lessons, 'lesson')} and {count(len(names), 'assignment')}"
    say(f"Wrote {output}: {contents}, with their data and an environment file.")
    for name, result in built.items():
        if result.changes:
            say(f"{name} has changed since it was graded. Run `autograder grade {name}` again.")
    source = course.directory.source_directory
    say(f"Next: give students the zip. Keep {source}/ private: it holds the solutions.")
    return 1 if bundle.left_out else 0
