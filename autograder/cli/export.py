from contextlib import suppress
from pathlib import Path

from ..course.assignment import Assignment
from ..course.folder import Course
from ..errors import CannotStart
from ..files import write_atomically
from ..gradebook.records import Records
from ..late import LateRules, lms_zone
from ..lms.grade_file import GradeFile
from ..lms.reading import read_grade_file
from ..publish.export import grades_csv, is_grades_csv
from ..publish.fill import choose_column, fill, scale_factor
from ..publish.matching import read_matches
from ..results import Standing
from ..words import count
from ..worksheet import News, read_news
from .opening import read_standing, reading, require_submissions
from .summary import say_doubts, say_edits, say_holds, say_late, say_list, say_standing
from .terminal import say


def run(folder: Path, name: str, output: Path) -> int:
    standing = read_standing(folder, name)
    course, assignment, results = standing.course, standing.assignment, standing.results
    course.refuse_to_overwrite(output)
    if _is_from_an_lms(output):
        raise CannotStart(
            f"{output} is an LMS's grade file. Give it as --into to fill it in, or name another."
        )
    write_atomically(output, grades_csv(assignment, results))
    say(f"Wrote the grades of {count(len(results), 'student')} to {output}.")
    say_standing(assignment, results)
    say_doubts(standing)
    say_late(standing)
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
    with reading(folder, name) as (course, records, assignment):
        course.refuse_to_overwrite(output)
        if matches:  # in nbgrader's roster, so that they hold for later assignments too
            records.save_lms_user_ids(read_matches(file, matches, records.roster()))
        news = _take_news(course, records, assignment, file)
        standing = require_submissions(Standing(course, records, assignment))
    results = standing.results
    titles = [assignment.name, *{r.hand_in.title for r in results if r.hand_in}]
    column = choose_column(file, titles, heading)
    factor = scale_factor(column, assignment, scale)
    filled = fill(file, column, factor, results, news.resubmitted)
    write_atomically(output, filled.content)
    say(f'Filled "{column.heading}" for {count(filled.count, "student")} in {output}.')
    if factor != 1:
        say(f"Marks out of {assignment.points:g} were scaled to {column.maximum:g}.")
    if column.maximum is None:
        say(f"The file gives no maximum. These marks are out of {assignment.points:g}.")
    say_list("Left as they were", filled.kept)
    say_list("Not in the file", filled.unmatched)
    say_list("Marks to notice", filled.remarks)
    say_list("Times not read", news.unreadable.items())
    say_doubts(standing)
    say_late(standing)
    say_holds(results)
    say_edits(assignment)
    if any(result.penalty for result in results):
        say("", f"Late penalties are in these marks. See that {file.system} takes none off too.")
    if news.changed:
        say(f"Noted the times and groups in {file.path}, so run `autograder feedback` again.")
    if filled.count:
        say("", f"Next: upload {output} to {file.system}.")
    else:
        say("", "Next: settle the above and export again. There is nothing to upload yet.")
    is_held = any(result.status == "held" for result in results)
    return 1 if is_held or filled.unmatched or news.resubmitted else 0


def _is_from_an_lms(path: Path) -> bool:
    with suppress(CannotStart):
        return path.is_file() and not is_grades_csv(path) and bool(read_grade_file(path))
    return False


def _take_news(course: Course, records: Records, assignment: Assignment, file: GradeFile) -> News:
    """Kept only where it bears on a mark or its owner, or the feedback would then disagree."""
    hand_ins = records.hand_ins()
    news = read_news(file, hand_ins, lms_zone(course, assignment.name), trust=False)
    if not LateRules(course, records).due:
        news.changed = {s: h for s, h in news.changed.items() if h.members != hand_ins[s].members}
    if news.changed:
        records.save_hand_ins(news.changed)
        Standing(course, records, assignment, verify=False).store_penalties()
    return news
