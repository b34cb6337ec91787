"""What `bundle` and `site` share: building the assignments afresh, and saying what came of it."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ..course.folder import Course
from ..release.build import refresh
from ..release.handout import Handout, gather
from ..release.stale import files_under
from ..words import command, count
from .summary import say_findings
from .terminal import progress, say


@dataclass(frozen=True)
class Prepared:
    handout: Handout
    assignments: int
    notes: list[str]

    def say_written(self, output: Path, extras: str) -> None:
        say_findings(self.handout.left_out)
        lessons = count(sum(step.is_lesson for step in self.handout.steps), "lesson")
        assignments = count(self.assignments, "assignment")
        say(f"Wrote {output}: {lessons} and {assignments}, {extras}.", *self.notes)


def prepare(course: Course, assignments: list[str]) -> Prepared:
    names = sorted(set(map(course.find_assignment, assignments))) or course.assignments()
    notes = []
    with course.locked(), TemporaryDirectory(prefix="autograder-") as scratch:
        fresh = {name: Path(scratch, name) for name in names}
        for name in progress(names, len(names), "Building"):
            built, release = refresh(course, name, fresh[name]), course.release(name)
            if built:
                notes.append(f"Built {course.show(release)} afresh from its source.")
            if built and built.changes:
                regrade = command("autograder grade", name)
                notes.append(f"It changed after it was graded. Run {regrade} again.")
            for path in sorted(files_under(release) - files_under(fresh[name])):
                extra = course.show(release / path)
                notes.append(f"Left out {extra}: only what is built from the source goes in.")
        return Prepared(gather(course, fresh), len(names), notes)
