from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import CannotStart
from ..files import write_atomically
from ..release.build import refresh
from ..release.bundle import students_bundle, title
from ..words import command, count
from .opening import open_course
from .summary import say_findings
from .terminal import progress, say


def run(folder: Path, assignments: list[str], output: Path) -> int:
    if output.suffix.lower() != ".zip" or output.is_dir():
        raise CannotStart(f"{output} is not the name of a zip file. Try -o students.zip.")
    course = open_course(folder)
    course.refuse_to_overwrite(output)
    names = sorted(set(map(course.find_assignment, assignments))) or course.assignments()
    with course.locked(), TemporaryDirectory(prefix="autograder-") as scratch:
        fresh = {name: Path(scratch, name) for name in names}
        rebuilt = {n: refresh(course, n, fresh[n]) for n in progress(names, len(names), "Building")}
        bundle = students_bundle(course, fresh)
    write_atomically(output, bundle.zipped(title(course)))
    say_findings(bundle.left_out)
    for path in bundle.not_from_source:
        say(f"Left out {course.show(path)}: only what is built from the source goes in.")
    contents = f"{count(bundle.lessons, 'lesson')} and {count(len(names), 'assignment')}"
    say(f"Wrote {output}: {contents}, with their data and an environment file.")
    for name, built in rebuilt.items():
        if built:
            say(f"Built {course.show(course.release(name))} afresh from its source.")
        if built and built.changes:
            say(f"It changed after it was graded. Run {command('autograder grade', name)} again.")
    source = course.directory.source_directory
    say(f"Next: give students the zip. Keep {source}/ private: it holds the solutions.")
    return 1 if bundle.left_out else 0
