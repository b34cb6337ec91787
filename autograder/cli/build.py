from pathlib import Path

import click

from ..course.folder import Course
from ..errors import CannotStart
from ..release.build import Built, WouldDropMarks, build
from ..release.findings import Finding, Refused
from ..release.withhold import released_for_hidden_tests, withheld
from ..words import command, count
from .opening import open_course
from .summary import say_findings
from .terminal import progress, say


def run(folder: Path, name: str | None, yes: bool = False) -> int:
    course = open_course(folder)
    names = [course.find_assignment(name)] if name else course.assignments()
    built: dict[str, Built] = {}
    refused: dict[str, list[Finding]] = {}
    in_doubt: dict[str, WouldDropMarks] = {}
    with course.locked():
        for assignment in progress(names, len(names), "Building"):
            try:
                built[assignment] = build(course, assignment, drop_marks=yes)
            except Refused as refusal:
                refused[assignment] = refusal.findings
            except WouldDropMarks as doubt:
                in_doubt[assignment] = doubt
        for assignment, question in in_doubt.items():  # once the progress bar has gone
            if _agrees(question):
                built[assignment] = build(course, assignment, drop_marks=True)
            else:
                say(f"{assignment} was not built, and nothing was dropped.", str(question))
    _say_built(course, built)
    if refused:
        say_findings([finding for findings in refused.values() for finding in findings])
        raise CannotStart(
            f"{', '.join(refused)} {'was' if len(refused) == 1 else 'were'} not built, and any "
            "earlier release is as it was. Mend the above and build again."
        )
    if len(built) < len(names):
        return 1
    _say_next(course, built)
    return 0


def _agrees(doubt: WouldDropMarks) -> bool:
    say(doubt.problem)
    try:
        return click.confirm("Drop them? The gradebook is backed up first")
    except click.Abort:  # nobody is there to answer
        say()
        return False


def _say_built(course: Course, built: dict[str, Built]) -> None:
    if built:
        say(f"Built {count(len(built), 'assignment')}:")
    for name, result in built.items():
        say(f"  {course.show(course.release(name))}")
        changes = result.changes
        lists = {
            "Added": changes.added,
            "Removed": changes.removed,
            "Changed": changes.edited,
            "New points, with manual marks left as they were": changes.reweighted,
        }
        lists["Kept back, for the hidden tests alone"] = set(withheld(course, name))
        lists["Released, though only hidden tests name it"] = released_for_hidden_tests(
            course, name
        )
        for what, ids in lists.items():
            if ids:
                say(f"    {what}: {', '.join(sorted(ids))}")
        if result.backup:
            say(f"    It has graded work. The gradebook as it was: {course.show(result.backup)}")


def _say_next(course: Course, built: dict[str, Built]) -> None:
    if regrades := [
        command("autograder grade", name) for name, new in built.items() if new.changes
    ]:
        say(f"Next: run {' and '.join(regrades)}, so that the marks follow the new version.")
        return
    example = next(iter(built)) if len(built) == 1 else "ASSIGNMENT"
    inbox = course.show(course.submitted("STUDENT", example))
    say(
        f"Next: hand that out, put the work in {inbox}/ "
        f"and run {command('autograder grade', example)}."
    )
