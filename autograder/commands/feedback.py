from pathlib import Path

from ..publish.feedback import write_feedback
from .results import load_results
from .summary import say_holds
from .terminal import count, progress, say


def run(folder: Path, name: str) -> int:
    course, assignment, results = load_results(folder, name)
    name, marked = assignment.name, [result for result in results if result.notebooks]
    failed = []
    with course.locked():
        for result in progress(marked, len(marked), "Writing feedback"):
            try:
                write_feedback(course, assignment, result)
            except (ValueError, KeyError, TypeError):
                failed.append(result.student)
        held = [result for result in results if result.status == "held"]
        for result in held:  # an older page would show a mark that no longer stands
            for master in assignment.masters:
                page = course.feedback(result.student, name) / f"{master.name}.html"
                page.unlink(missing_ok=True)
    place = course.show(course.feedback("STUDENT", name))
    say(f"Wrote feedback for {count(len(marked) - len(failed), 'student')} in {place}/.")
    if waiting := sum(result.status == "needs-manual" for result in marked):
        say(f"{waiting} of them have answers still to be marked. Run this again when they are.")
    for student in failed:
        say(f"The autograded notebook of {student} is damaged. Grade it again with --force.")
    say_holds(results)
    say(f"Next: send the pages out, and run `autograder export {name} -o grades.csv`.")
    return 1 if held or failed else 0
