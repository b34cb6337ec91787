import asyncio
import getpass
import re
import signal
import threading
import webbrowser
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import CannotStart
from ..files import write_atomically
from ..gradebook.records import Records
from ..limits import MB
from ..marking.answers import Answers
from ..marking.changes import Changes, Outcome, take_in
from ..marking.desk import Desk
from ..marking.link import link_path, write_link
from ..marking.packets import packet, share_out
from ..marking.page import marking_page
from ..marking.returns import compare_markers, read_marks_file
from ..marking.server import listen
from ..publish.attention import holds
from ..release.build import recorded_assignment
from ..results import Standing
from ..words import command, count
from .opening import back_up, open_course, require_submissions
from .summary import say_list, say_standing
from .terminal import say

_MARKER = re.compile(r"\w[\w .'-]{0,39}")


def serve(folder: Path, name: str, marker: str | None, port: int, open_browser: bool) -> int:
    marker = _marker_name(marker) if marker is not None else getpass.getuser()
    with opened(folder, name) as answers:
        if not answers.by_key:
            raise _nothing_graded(answers)
        say_list("Left out", holds(answers.to_grade))
        with suppress(KeyboardInterrupt):
            asyncio.run(_serve(Desk(answers, marker), marker, port, open_browser))
        say("", "Stopped.")
        _finish(answers)
    return 0


async def _serve(desk: Desk, marker: str, port: int, open_browser: bool) -> None:
    course, name = desk.answers.course, desk.answers.assignment.name
    address, stop = listen(desk, port), asyncio.Event()
    with suppress(NotImplementedError):  # on Windows
        for ending in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(ending, stop.set)
    write_link(course, name, address)
    try:
        say(f"Marking {name} as {marker}, at", f"  {address}")
        say("Each change is saved at once. Press Ctrl+C here when you have finished.")
        if open_browser:  # by way of the file, since other users can see a command's arguments
            page = link_path(course, name).as_uri()
            threading.Thread(target=webbrowser.open, args=(page,), daemon=True).start()
        await stop.wait()
    finally:
        write_link(course, name)


def split(folder: Path, name: str, names: str) -> int:
    markers = [_marker_name(each) for each in names.split(",") if each.strip()]
    if not markers or len({each.casefold() for each in markers}) < len(markers):
        raise CannotStart("Give each marker a different name, as in --split ana,bo.")
    with opened(folder, name) as answers, answers.course.locked():
        course, name = answers.course, answers.assignment.name
        if not answers.by_key:
            raise _nothing_graded(answers)
        shares, is_afresh = share_out(answers, markers)
        for marker, share in shares.items():
            path = course.reports / "marking" / f"{name}-{marker}.html"
            if not share:
                path.unlink(missing_ok=True)
                say(f"There is nothing for {marker} to mark.")
                continue
            page = marking_page(name, packet(answers, marker, share)).encode(errors="replace")
            write_atomically(path, page)
            parts = (f"{len(chosen)} to {answers.label(place)}" for place, chosen in share.items())
            size = f"{len(page) / MB:.1f} MB"
            say(f"Wrote {course.show(path)} ({size}). Answers: {', '.join(parts)}.")
    say_list("Left out", holds(answers.to_grade))
    if is_afresh:
        say("The team has grown, so what is unmarked was shared afresh. Send everyone a new file.")
    if any(shares.values()):
        merge = command("autograder mark", name, "--merge", "FILES")
        say("The files hold the model answers, so keep them from students.")
        say(f"Next: send each marker their file. When their marks come back, run {merge}.")
    return 1 if answers.to_grade else 0


def merge(folder: Path, name: str, paths: list[Path]) -> int:
    with opened(folder, name) as answers, answers.course.locked():
        files = [(path, read_marks_file(path, answers)) for path in paths]
        refused = [note for path, changes in files for note in _merge_one(answers, path, changes)]
        comparison = compare_markers(answers)
        say_list("Refused", dict.fromkeys(refused))
        say_list("Conflicts, with both sides kept", comparison.conflicts)
        if means := sorted(comparison.means()):
            say("", "Mean mark, by question and marker:")
            width = max(len(question) + len(marker) for question, marker, *_ in means)
            for question, marker, answered, mean in means:
                heading = f"{question}  {marker}".ljust(width + 2)
                say(f"  {heading}  {mean:5.2f}  from {count(answered, 'answer')}")
        say()
        _finish(answers)
    return 1 if refused or comparison.conflicts else 0


def _merge_one(answers: Answers, path: Path, changes: Changes) -> list[tuple[str, str]]:
    """Returns whose marks were refused, and why."""
    outcomes = take_in(answers, changes)
    counts = Counter(outcomes.marks.values())
    said = {
        "taken": counts[Outcome.SAVED],
        "already here": counts[Outcome.AGREED] + counts[Outcome.REPEATED],
        "in conflict": counts[Outcome.CONFLICT],
        "refused": counts[Outcome.CHANGED] + counts[Outcome.UNKNOWN],
    }
    summary = "".join(f", {amount} {outcome}" for outcome, amount in said.items() if amount)
    say(f"Read {path}, from {changes.marker}: {count(counts.total(), 'mark')}{summary}.")
    if edited := [label for label, outcome in outcomes.items.items() if outcome == Outcome.SAVED]:
        say(f"  {changes.marker} changed the items of {', '.join(edited)}, for everyone.")

    refused = []
    for key, outcome in (outcomes.marks | outcomes.items).items():
        if outcome not in (Outcome.CHANGED, Outcome.UNKNOWN):
            continue
        result = answers.whose(key)
        if outcome == Outcome.CHANGED:
            label = answers.label(answers.by_key[key].place)
            why = f"[{label}] The answer has changed since {changes.marker} saw it."
        elif result and result.status == "held":
            why = f"{result.reason} Then merge again."
        else:
            why = "It has marks for a student or a question that this assignment lacks."
        refused.append((result.who if result else str(path), why))
    return refused


@contextmanager
def opened(folder: Path, name: str) -> Iterator[Answers]:
    """The course is not kept locked, so that `grade` can run while people mark."""
    course = open_course(folder)
    name = course.find_assignment(name)
    with course.locked():
        assignment = recorded_assignment(course, name)
    with course.gradebook() as gradebook:
        records = Records(gradebook, name)
        with course.locked():
            back_up(course, records)
            answers = Answers(course, records, assignment)
        require_submissions(answers.standing)
        yield answers


def _finish(answers: Answers) -> None:
    course, records, name = answers.course, answers.records, answers.assignment.name
    with course.locked():
        standing = Standing(course, records, recorded_assignment(course, name))
        standing.store_penalties()  # a penalty can be a share of the mark
        back_up(course, records)
    say_standing(standing.assignment, standing.results)
    if any(result.status in ("needs-manual", "held") for result in standing.results):
        say(f"Next: {command('autograder mark', name)}, for what still waits.")
    else:
        say(f"Next: {command('autograder feedback', name)}.")


def _marker_name(name: str) -> str:
    if not _MARKER.fullmatch(name.strip()):
        raise CannotStart(f"{name!r} cannot be a marker's name. Use up to 40 letters and digits.")
    return name.strip()


def _nothing_graded(answers: Answers) -> CannotStart:
    why = next((result.reason for result in answers.to_grade), "It has no questions.")
    return CannotStart(f"No work on {answers.assignment.name} is ready to mark. {why}")
