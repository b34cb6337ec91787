"""An invented class, whose work is put together from an assignment's known answers."""

import json
import random
import re

from ..cells import Cell
from ..course.answers import KnownAnswer, answer_cell, filled_in, read_answers
from ..course.assignment import Assignment
from ..course.folder import Course
from ..files import write_files

STUDENTS = (
    *("abby-axis", "ben-bias", "cleo-curve", "dev-datum", "eve-error", "finn-fit", "gia-gradient"),
    *("hal-hinge", "ivy-intercept", "jo-jitter", "kit-kernel", "lev-leverage", "mia-median"),
    *("ned-noise", "oli-outlier", "pia-plot", "quin-quartile", "rae-residual", "sam-scatter"),
    *("tia-trend", "uma-unit", "vic-vector", "wen-weight", "zed-zero"),
)


def hand_in(course: Course, assignment: Assignment) -> None:
    (master,) = assignment.masters
    release = json.loads((course.release(assignment.name) / f"{master.name}.ipynb").read_bytes())
    solution, known = assignment.solution(master), read_answers(assignment.source)
    chance = random.Random(1886)
    for rank, student in enumerate(STUDENTS):
        skill = 1 if rank == 0 else chance.uniform(0.45, 0.98)
        notebook = filled_in(release, _answers(solution, known, skill, chance))
        folder = course.submitted(student, assignment.name)
        folder.mkdir(parents=True)
        write_files(folder, {f"{master.name}.ipynb": json.dumps(notebook, indent=1).encode()})


def _answers(
    solution: list[Cell], known: list[KnownAnswer], skill: float, chance: random.Random
) -> dict[str, str]:
    questions = [cell.grade_id for cell in solution if cell.points]
    # Some run out of time, and leave the last questions blank.
    reached = len(questions) if chance.random() < skill else chance.randint(4, len(questions))
    answers = {}
    for question in questions[:reached]:
        if not (cell := answer_cell(solution, question)):
            continue
        kind = "right" if chance.random() < skill else "wrong"
        texts = [a.text for a in known if a.question == question and a.kind in (kind, "written")]
        if kind == "right" and cell.kind == "code":
            texts.append(re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", cell.source))
        if texts:  # the commoner mistakes are listed first
            weights = [1 / rank for rank in range(1, len(texts) + 1)]
            answers[cell.grade_id] = chance.choices(texts, weights)[0]
    return answers
