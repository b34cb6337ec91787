"""What the page is told: a sheet for each question, with a row for each answer."""

from collections.abc import Iterable

from msgspec.structs import replace

from ..cells import Json
from ..gradebook.decisions import Scheme
from ..gradebook.manual_marks import ManualMarks, StoredMark
from ..gradebook.marking_log import WHOLE_WORK, Place
from ..likeness import like_together
from ..publish import markup
from ..words import number
from .answers import Answer, Answers
from .questions import Question
from .scheme import revision
from .views import instructors_html, name_hider

_HELD_PROMPT = (
    "<p>No mark could be given to this work automatically. Mend the cause and grade again, or "
    "read it and type one mark for the whole. Any late penalty is taken off afterwards.</p>"
)


def sheet(answers: Answers, marks: ManualMarks, place: Place, chosen: list[Answer]) -> Json:
    heading: Json = {"key": answers.label(place), "points": answers.points(place)}
    if question := answers.questions.get(place):
        master, folder = question.master, answers.assignment.source
        heading |= {
            "kind": "written" if question.is_written else "test",
            "title": question.title,
            "prompt": instructors_html(question.prompt, master, folder),
            "model": instructors_html(question.model, master, folder),
            "guidance": markup.markdown(question.guidance, lambda _: None),
        }
        chosen = in_marking_order(answers, question, chosen)
    else:
        heading |= {"kind": "held", "title": "Held work", "prompt": _HELD_PROMPT}
    content = {
        "scheme": scheme(answers, marks, place),
        "answers": rows(answers, marks, place, chosen),
    }
    return {"model": "", "guidance": ""} | heading | content


def scheme(answers: Answers, marks: ManualMarks, place: Place) -> Json:
    built = () if place == WHOLE_WORK else answers.questions[place].items
    stored = marks.log.schemes().get(place, Scheme(built, built))
    return {
        "items": stored.items,
        "html": [(item.text, markup.inline_markdown(item.text)) for item in stored.items],
        "revision": revision(stored, built),
        "rivals": stored.rivals,
    }


def in_marking_order(
    answers: Answers, question: Question, chosen: Iterable[Answer]
) -> list[Answer]:
    """Identical answers side by side, and like ones next to those. Names play no part."""
    groups: dict[str, list[Answer]] = {}
    for answer in sorted(chosen, key=lambda each: each.key):
        groups.setdefault(sameness(answers, answer), []).append(answer)
    sets = list(groups.values())
    if question.is_written:
        texts = [answers.digest(group[0], question).text for group in sets]
        sets = [sets[index] for index in like_together(texts)]
    return [answer for group in sets for answer in group]


def sameness(answers: Answers, answer: Answer) -> str:
    """Equal for answers that can be marked as one."""
    if not answer.question or answer.question.cell.is_test:
        return answer.key
    if not answer.question.is_written:  # plain nbgrader wants a 0 typed for each of these
        return ""
    digest = answers.digest(answer, answer.question)
    may_show_own_file = "![" in digest.text
    return (
        answer.key if may_show_own_file or not digest.answer else digest.answer + digest.own_output
    )


def rows(answers: Answers, marks: ManualMarks, place: Place, chosen: list[Answer]) -> list[Json]:
    stored = marks.read(place, [answer.student for answer in chosen])
    return [_row(answers, each, stored[each.student]) for each in chosen if each.student in stored]


def _row(answers: Answers, answer: Answer, stored: StoredMark) -> Json:
    version, decision, recorded = answers.version(answer, stored), stored.decision, stored.recorded
    if not answer.question and recorded and recorded.version != version:
        decision = replace(decision, waiting=True)
    marker = recorded.marker if recorded else ""
    return {
        "key": answer.key,
        "same": sameness(answers, answer),
        "evidence": answers.digest(answer, answer.question).evidence if answer.question else "",
        "version": version,
        "decision": decision,
        "marker": marker or ("the formgrader" if stored.manual_score is not None else ""),
        "time": recorded.time if recorded else 0,
        "notes": list(map(name_hider(answer.result), filter(None, _notes(answer, stored)))),
    }


def _notes(answer: Answer, stored: StoredMark) -> list[str]:
    notes = [answer.hold, answer.doubt if stored.decision.waiting else ""]
    last = stored.logged.recorded if stored.logged else None
    if last and last.score is not None and last.marker and not stored.recorded:
        notes.append(f"{last.marker} gave {number(last.score)}. The formgrader has changed that.")
    if stored.extra_credit:
        notes.append(f"It also has {number(stored.extra_credit)} of extra credit.")
    return notes
