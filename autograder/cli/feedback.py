from pathlib import Path

from ..publish.feedback.page import withdraw_feedback, write_feedback
from ..publish.feedback.upload import (
    receiving_system,
    refuse_to_replace_download,
    write_feedback_zip,
)
from ..words import count
from .opening import read_standing
from .summary import export_advice, say_holds, say_list
from .terminal import progress, say


def run(folder: Path, name: str, zip_path: Path | None = None) -> int:
    standing = read_standing(folder, name)
    course, assignment, results = standing.course, standing.assignment, standing.results
    name, marked = assignment.name, [result for result in results if result.notebooks]
    course.refuse_to_overwrite(zip_path)
    if zip_path:
        refuse_to_replace_download(zip_path, course, assignment)
    lms = receiving_system(results) if zip_path else None
    failed, left_out = [], []
    with course.locked(only_reading=True):
        for result in progress(marked, len(marked), "Writing feedback"):
            try:
                write_feedback(course, assignment, result)
            except (ValueError, KeyError, TypeError, FileNotFoundError):
                failed.append(result.student)
        held = [result for result in results if result.status == "held"]
        for result in held:
            withdraw_feedback(course, assignment, result.student)
        if zip_path and lms:
            ready = [result for result in marked if result.student not in failed]
            students = progress(ready, len(ready), "Zipping")
            left_out = write_feedback_zip(zip_path, lms, course, assignment, students)
    place = course.show(course.feedback("STUDENT", name))
    say(f"Wrote feedback for {count(len(marked) - len(failed), 'student')} in {place}/.")
    if waiting := sum(result.status == "needs-manual" for result in marked):
        say(f"Answers are still to be marked for {waiting} of them. Run this again when they are.")
    for student in failed:
        say(f"The autograded notebook of {student} is damaged or gone. Grade it with --force.")
    say_holds(results)
    if held:
        say("Any earlier page for them was taken away, as its mark may no longer stand.")
    reason = "The LMS has no file of theirs that feedback can go back on. Send their page."
    say_list("Not in the zip", [(result.who, reason) for result in left_out])
    step = f'give {zip_path} to "{lms.feedback_menu}" in {lms.name}' if lms else ""
    say(f"Next: {step or 'send the pages out'}, and run {export_advice(name, results)}.")
    return 1 if held or failed or left_out else 0
