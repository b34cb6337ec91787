"""A small graded class, and markers who work on it through the page's own requests."""

import itertools
import json
import re
import time
from contextlib import contextmanager

import msgspec
from courses import SmallCourse, given, problem_set, task, written
from downloads import grade
from launcher import running

from autograder.cli import mark
from autograder.marking.changes import Changes
from autograder.marking.desk import Desk

SCHEME = """### Question 4. Why square?

Why $x^2$? Use your plot.

=== BEGIN MARK SCHEME ===
- 1 point: SIGNS-CANCEL otherwise
- 2 points: BIG-MISSES weigh more
- A guess earns nothing.
=== END MARK SCHEME ==="""
WORDING = '[ps1.why]\n"SIGNS" = "Say what signs do."\n"BIG" = "Compare large and small misses."'
PICTURE = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgYGAAAAAEAAH2FzhVAAAAAElFTkSuQmCC"
)
ANSWERS = {
    "ann-axis": "Signs would cancel, and big misses weigh more.",
    "ben-bias": "Signs would cancel, and big misses weigh more.",
    "cy-curve": "It is the custom, says cy-curve.",
    "di-datum": "Signs would cancel, so $e^2$ it is.",
}
_SERIALS = itertools.count(1_800_000_000_000)


def assignment():
    """`why` has a mark scheme, and `how` has none."""
    plot = f"print('RATE is', RATE)\ndisplay({{'image/png': '{PICTURE}'}}, raw=True)"
    return [
        *problem_set()[:-2],
        given("plot", plot),
        task("why_prompt", SCHEME, 0),
        written("why", "MODEL-ANSWER", 3),
        task("how_prompt", "How would you check it?", 0),
        written("how", "By a plot.", 2),
    ]


def graded_class(root):
    course = SmallCourse(root, assignment())
    (root / "marking.toml").write_text(WORDING)
    for number, (student, text) in enumerate(ANSWERS.items()):
        course.submit(student, course.work(why=text, how=f"With {number} plots."))
    assert grade(course)[0] == 0
    return course


class Marker:
    """Sends what the page would, having seen what it held when it was opened."""

    def __init__(self, desk, name):
        self.desk, self.name = desk, name
        self.data = plain(desk.everything())
        self.sheets = {sheet["key"]: sheet for sheet in self.data["questions"]}

    def row(self, student, question="why"):
        names = self.desk.names()
        return next(r for r in self.sheets[question]["answers"] if student in names[r["key"]])

    def change(self, student, question="why", ticks="", typed=None, comment="", **more):
        row = self.row(student, question)
        now = {"given": {"ticks": list(ticks), "adjustment": typed, "comment": comment}, **more}
        was = {"answer": row["key"], "version": row["version"], "was": row["decision"]}
        return was | {"now": now, "serial": next(_SERIALS)}

    def edit(self, question, items, **more):
        was = self.sheets[question]["scheme"]["items"]
        return {"question": question, "was": was, "now": items, "serial": next(_SERIALS), **more}

    def changes(self, *changes):
        return {
            **{key: self.data[key] for key in ("assignment", "class_id")},
            **{"format": 1, "marker": self.name, "origin": f"page of {self.name}"},
            "marks": [change for change in changes if "answer" in change],
            "items": [change for change in changes if "question" in change],
        }

    def send(self, *changes):
        reply = self.desk.save(msgspec.convert(self.changes(*changes), Changes))
        return list(reply["outcomes"].values())

    def give(self, *arguments, **options):
        (outcome,) = self.send(self.change(*arguments, **options))
        return outcome

    def file(self, path, *changes):
        path.write_text(json.dumps(self.changes(*changes)))
        return path


def plain(value):
    return json.loads(msgspec.json.encode(value, enc_hook=str))


@contextmanager
def marking(course, name):
    with mark.opened(course.root, "ps1") as answers:
        yield Marker(Desk(answers, name), name)


@contextmanager
def serving(course, name="ana"):
    """The real command. Yields the page's address."""
    arguments = ("mark", "ps1", "--no-browser", "--marker", name)
    with running(course.root, "autograder", *arguments) as (process, said):
        while not (found := re.search(r"http://\S+\n", said.read_text(encoding="utf-8"))):
            assert process.is_alive()
            time.sleep(0.02)
        yield found[0].strip()
    assert process.exitcode == 0
