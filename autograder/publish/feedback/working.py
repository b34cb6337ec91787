"""How a mark came to differ from what the tests gave."""

from datetime import UTC

from ...late import Lateness
from ...results import NotebookResult, Question
from ...words import count, number, span


def markers_changes(question: Question) -> list[str]:
    changes, extra = [], question.extra_credit
    if question.test_score is not None:
        before, after = number(question.test_score), number((question.score or 0) - extra)
        changes.append(f"The test gave {before}, and a marker changed that to {after}.")
    if extra:
        changes.append(f"This includes extra credit of {number(extra)}, from a marker.")
    return changes


def late_working(marks: NotebookResult, lateness: Lateness) -> str:
    if not marks.penalty:
        return ""
    penalty, earned = number(marks.penalty), number(marks.earned)
    sentences = [f"A late penalty of {penalty} has been taken off your {earned}."]
    if lateness.late_by and lateness.time and lateness.deadline:
        due, time = (
            f"{moment.replace(tzinfo=UTC).astimezone(lateness.zone):%d %b %Y, %H:%M %Z}"
            for moment in (lateness.deadline, lateness.time)
        )
        extended = ", with your extension" if lateness.extension else ""
        late_by = span(lateness.late_by)
        sentences.append(f"It was due on {due}{extended}, and came in on {time}: {late_by} late.")
    if rate := lateness.rate:
        days, per_day = count(rate.days, "day"), number(rate.per_day)
        capped = ", which is the most" if rate.percent < rate.days * rate.per_day else ""
        sentences.append(f"That counts as {days}, at {per_day}% for each day or part of one.")
        sentences.append(f"So the penalty is {number(rate.percent)}% of {earned}{capped}.")
    return " ".join(sentences)
