"""What goes into each marker's offline page: written answers alone, with no names and no tests."""

from ..cells import Json
from ..gradebook.decisions import Decision
from ..gradebook.manual_marks import changing_marks, reading_marks
from ..gradebook.marking_log import Place
from . import panes, sheets
from .allocation import Group, allocate
from .answers import Answer, Answers
from .changes import fix_scheme

Share = dict[Place, list[Answer]]


def share_out(answers: Answers, markers: list[str]) -> tuple[dict[str, Share], bool]:
    """Each marker's answers, and whether the team has grown, so that they were shared afresh."""
    earlier = answers.records.fact("marking", "split") or {"markers": markers, "answers": {}}
    kept = {key: marker for key, marker in earlier["answers"].items() if marker in markers}
    decisions = _for_any_marker(answers)
    if has_grown := set(earlier["markers"]) < set(markers):
        kept = {k: m for k, m in kept.items() if k not in decisions or not decisions[k].waiting}

    offered: Share = {}
    for key, decision in decisions.items():
        if decision.waiting or key in kept:
            offered.setdefault(answers.by_key[key].place, []).append(answers.by_key[key])
    groups = [_groups(answers, place, chosen) for place, chosen in offered.items()]
    allocation = allocate(groups, markers, kept)
    answers.records.save_fact("marking", "split", {"markers": markers, "answers": allocation})

    shares: dict[str, Share] = {marker: {} for marker in markers}
    for place, chosen in offered.items():
        for answer in chosen:
            shares[allocation[answer.key]].setdefault(place, []).append(answer)
    return shares, has_grown


def _for_any_marker(answers: Answers) -> dict[str, Decision]:
    """Doubts, regrade requests and conflicts stay with the teacher."""
    decisions = {}
    with reading_marks(answers.records) as marks:
        for place in (p for p, question in answers.questions.items() if question.is_written):
            for student, stored in marks.read(place, answers.by_place[place]).items():
                answer, decision = answers.by_place[place][student], stored.decision
                if not (answer.doubt or decision.request or decision.rivals):
                    decisions[answer.key] = decision
    return decisions


def _groups(answers: Answers, place: Place, chosen: list[Answer]) -> list[Group]:
    groups: dict[str, Group] = {}
    for answer in sheets.in_marking_order(answers, answers.questions[place], chosen):
        groups.setdefault(sheets.sameness(answers, answer), []).append(answer.key)
    return list(groups.values())


def packet(answers: Answers, marker: str, share: Share) -> Json:
    with changing_marks(answers.records) as marks:
        for place in share:
            fix_scheme(answers, marks, place, marker)

    questions, taken = [], {}
    with reading_marks(answers.records) as marks:
        for place, chosen in share.items():
            questions.append(sheet := sheets.sheet(answers, marks, place, chosen))
            sheet["scheme"] |= {"revision": None, "rivals": []}
            serials = marks.log.serials(place)
            taken[sheet["key"]] = serials.get("", {})
            taken |= {answer.key: serials.get(answer.student, {}) for answer in chosen}

    blocks: dict[str, int] = {}  # many students have the same picture, which is stored once
    shown = {}
    for place, chosen in share.items():
        for answer in chosen:
            parts = panes.answer_panes(answers, answer, answers.questions[place])
            shown[answer.key] = {
                pane: [blocks.setdefault(block, len(blocks)) for block in content]
                for pane, content in parts.items()
            }
    return {
        "assignment": answers.assignment.name,
        "marker": marker,
        "class_id": answers.class_id,
        "questions": questions,
        "taken": taken,
        "panes": shown,
        "blocks": list(blocks),
    }
