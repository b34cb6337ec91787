import json
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from ..check.checker import Checker, Report, Survivor
from ..kernel.configure import policy_of
from ..kernel.kernels import Kernels
from ..kernel.policy import why_unconfinable
from ..release.stale import orphans
from ..words import count
from .opening import open_course
from .summary import say_findings
from .terminal import progress, say


def run(folder: Path, name: str | None, mutate: bool = False) -> int:
    course = open_course(folder)
    names = [course.find_assignment(name)] if name else course.assignments()
    with closing(Kernels()) as kernels, TemporaryDirectory(prefix="autograder-") as scratch:
        # Only the instructor's own code runs, so any machine will do.
        kernels.configure(policy_of(course, unconfined=bool(why_unconfinable())))
        checker = Checker(course, kernels, Path(scratch), progress)
        lessons = checker.lessons_by_assignment()
        reports = [checker.check(assignment, lessons[assignment], mutate) for assignment in names]
        if lessons[""] and not name:
            reports.append(checker.check_lessons("other lessons", lessons[""]))
    findings = [*dict.fromkeys(finding for report in reports for finding in report.findings)]
    findings += [] if name else orphans(course)
    survivors = [survivor for report in reports for survivor in report.survivors]
    for survivor in survivors:
        _say_survivor(survivor)
    say_findings(findings)
    if survivors and not findings:
        say()
    for report in reports:
        say(_summary(report, mutate), *(f"  {note}" for note in report.notes))
    unjudged = [survivor for survivor in survivors if not survivor.why]
    if mutate:
        say(
            f"Of {count(sum(report.mutants for report in reports), 'mutant')}, {len(survivors)} "
            f"earned full marks, with {len(survivors) - len(unjudged)} listed as equivalent."
        )
    if findings:
        say(f"Found {count(len(findings), 'fault')}. Next: mend the above and check again.")
    elif unjudged:
        say(
            "Next: strengthen the tests to catch each survivor. If one is as right as the solution,"
        )
        say("say so in answers.toml, like this:", "", *_entry(unjudged[0]))
    elif all(course.release(assignment).exists() for assignment in names):
        say("All is sound. Next: hand out the release.")
    else:
        say("All is sound. Next: `autograder build` makes the student versions.")
    return 1 if findings or unjudged else 0


def _summary(report: Report, mutate: bool) -> str:
    parts = {"lesson": report.lessons, "solution": report.solutions, "known answer": report.answers}
    ran = [count(number, noun) for noun, number in parts.items() if number]
    if mutate and report.solutions:
        ran.append(
            f"{count(report.mutants, 'mutant')} with {count(len(report.survivors), 'survivor')}"
        )
    verdict = count(len(report.findings), "fault") if report.findings else "sound"
    return f"{report.name}: {verdict}" + (f" ({', '.join(ran)})" if ran else "")


def _say_survivor(survivor: Survivor) -> None:
    verdict = f"equivalent. {survivor.why}" if survivor.why else "this still earns full marks"
    say("", f"{survivor.where}: {verdict}", *(line.expandtabs(4) for line in survivor.diff))


def _entry(survivor: Survivor) -> list[str]:
    question, line = (json.dumps(text) for text in (survivor.question, survivor.line))
    return ["[[equivalent]]", f"question = {question}", f"line = {line}", 'why = "Your reason."']
