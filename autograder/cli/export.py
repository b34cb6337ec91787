from contextlib import suppress
from pathlib import Path

from ..course.assignment import Assignment
from ..course.folder import Course
from ..errors import CannotStart
from ..files import write_atomically
from ..late import lms_zone
from ..lms.grade_file import GradeFile, read_grade_file
from ..lms.systems import MOODLE
from ..publish.export import grades_csv, is_grades_csv
from ..publish.fill import choose_column, fill, scale_factor
from ..publish.matching import remember_matches
from ..words import count
from ..worksheet import Times, note_times
from .opening import load_results, open_assignment, standing
from .summary import say_edits, say_holds, say_late, say_list, say_standing
from .terminal import say


def run(folder: Path, name: str, output: Path) -> int:
    course, assignment, results = load_results(folder, name)
    course.refuse_to_overwrite(output)
    if _is_from_an_lms(output):
        raise CannotStart(
            f"{output} is an LMS's grade file. Give it as --into to fill it in, or name another."
        )
    write_atomically(output, grades_csv(assignment, results))
    say(f"Wrote the grades of {count(len(results), 'student')} to {output}.")
    say_standing(assignment, results)
    say_late(course, assignment, results)
    say_holds(results)
    say_edits(assignment)
    statuses = {result.status for result in results}
    if statuses & {"held", "needs-manual"}:
        say("Next: only the rows that say `graded` are final. Finish the rest and export again.")
    else:
        say("Next: open it in a spreadsheet. To fill in your LMS's own file, add --into.")
    return 1 if "held" in statuses else 0


def run_into(
    folder: Path,
    name: str,
    grade_file: Path,
    output: Path | None,
    *,
    heading: str | None = None,
    scale: bool | None = None,
    matches: tuple[str, ...] = (),
) -> int:
    file = read_grade_file(grade_file)
    output = output or grade_file.with_stem(f"{grade_file.stem}-filled")
    course, assignment = open_assignment(folder, name)
    course.refuse_to_overwrite(output)
    with course.locked():
        if matches:
            remember_matches(course, file, matches)
        times = _note_times(course, assignment, file)
        results = standing(course, assignment)
    titles = [assignment.name, *{r.hand_in.title for r in results if r.hand_in}]
    column = choose_column(file, titles, heading)
    factor = scale_factor(column, assignment, scale)
    filled = fill(file, column, factor, results, times.resubmitted)
    write_atomically(output, filled.content)
    say(f'Filled "{column.heading}" for {count(filled.count, "student")} in {output}.')
    if factor != 1:
        say(f"Marks out of {assignment.points:g} were scaled to {column.maximum:g}.")
    if column.maximum is None:
        say(f"The file gives no maximum. These marks are out of {assignment.points:g}.")
    say_list("Left as they were", filled.kept)
    say_list("Not in the file", filled.unmatched)
    say_list("Worth a look", [*filled.remarks, *times.unreadable.items()])
    say_late(course, assignment, results)
    say_holds(results)
    say_edits(assignment)
    if any(result.penalty for result in results):
        say("", f"Late penalties are in these marks. See that {file.system} takes none off too.")
        if times.added:
            say("The times came from this worksheet, so run `autograder feedback` again.")
    say("", f"Next: upload {output} to {file.system}.")
    is_held = any(result.status == "held" for result in results)
    return 1 if is_held or filled.unmatched or times.resubmitted else 0


def _is_from_an_lms(path: Path) -> bool:
    with suppress(CannotStart):
        return path.is_file() and not is_grades_csv(path) and bool(read_grade_file(path))
    return False


def _note_times(course: Course, assignment: Assignment, file: GradeFile) -> Times:
    if file.system != MOODLE:
        return Times()
    with course.gradebook() as gradebook:
        zone = lms_zone(course, assignment.name)
        return note_times(gradebook, assignment.name, file, zone, trust=False)
