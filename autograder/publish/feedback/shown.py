"""What of an autograded notebook its student may see. All feedback is made from this."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from ...cells import Cell, Json
from ...course.assignment import Assignment, Master
from ...course.folder import Course
from ...results import Question, Result


@dataclass(frozen=True)
class Shown:
    cell: Cell
    outputs: list[Json]
    question: Question | None  # where the cell is worth marks
    comment: str


def shown_cells(
    course: Course, assignment: Assignment, master: Master, result: Result
) -> Iterator[Shown]:
    """Locked cells are as released, so that no hidden test or mark scheme gets out."""
    marks, reveal = result.notebooks[master.name], course.settings.reveal_tests
    questions = {question.name: question for question in marks.questions if question.counts}
    if marks.is_by_hand:
        why = Cell("markdown", "Your work could not be run, so a person read it and marked it.")
        yield from (Shown(why, [], q, marks.comments[q.name]) for q in marks.questions)
        return
    path = course.autograded(result.student, assignment.name) / f"{master.name}.ipynb"
    if path.parent.exists() and not path.exists():  # it was not handed in
        return
    for content in json.loads(path.read_bytes())["cells"]:
        ran = cell = Cell.from_json(content)
        released = master.by_grade_id.get(ran.grade_id)
        if ran.is_locked or (released and released.is_locked):
            if not released:
                continue
            cell = ran if reveal and released.is_test else released
        # What a hidden test prints, or makes the student's code print, is as secret as the test.
        outputs = content.get("outputs", []) if cell.lines == ran.lines else []
        if cell.is_test and not reveal:
            outputs = [output for output in outputs if output["output_type"] != "error"]
        name = ran.grade_id
        yield Shown(cell, outputs, questions.get(name), marks.comments.get(name, ""))
