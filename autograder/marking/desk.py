"""Answers the live page's questions, always from the gradebook as it is now."""

from collections import defaultdict
from collections.abc import Iterable

from ..cells import Json
from ..course.assignment import load_assignment
from ..gradebook.manual_marks import reading_marks
from ..gradebook.marking_log import Place
from . import panes, sheets
from .answers import Answer, Answers
from .changes import Changes, Outcome, take_in


class Desk:
    def __init__(self, answers: Answers, marker: str) -> None:
        self.answers, self._marker = answers, marker
        self._built, self._is_fresh = self._build_stamp(), True

    def everything(self) -> Json:
        """Reloading the page shows what has been graded since."""
        if not self._is_fresh:
            self._reload()
        answers, self._is_fresh = self.answers, False
        with reading_marks(answers.records) as marks:
            length = marks.log.length()
            questions = [
                sheets.sheet(answers, marks, place, list(by_student.values()))
                for place, by_student in answers.by_place.items()
                if by_student
            ]
        return {
            "assignment": answers.assignment.name,
            "class_id": answers.class_id,
            "marker": self._marker,
            "length": length,
            "questions": questions,
            "left_out": len(answers.to_grade),
        }

    def news(self, length: int) -> Json:
        """What any marker has changed since the log had this length."""
        answers = self.answers
        with reading_marks(answers.records) as marks:
            now, changed = marks.log.length(), marks.log.changed_since(length)
        found = (answers.by_place.get(place, {}).get(student) for place, student in changed)
        places = {place for place, student in changed if not student}
        return self._state(filter(None, found), places & answers.questions.keys()) | {"length": now}

    def save(self, changes: Changes) -> Json:
        if self._build_stamp() != self._built:  # a question's points may have changed
            self._reload()
        answers = self.answers
        outcomes = take_in(answers, changes)
        found = (answers.by_key.get(key) for key in outcomes.marks)
        places = [p for p, each in answers.questions.items() if each.label in outcomes.items]
        named = {key: outcome.name for key, outcome in (outcomes.marks | outcomes.items).items()}
        refused = (Outcome.CHANGED, Outcome.UNKNOWN)
        kept = (each for each in found if each and outcomes.marks[each.key] not in refused)
        return self._state(kept, places) | {"outcomes": named}

    def panes(self, key: str) -> Json:
        answer = self.answers.by_key[key]
        if answer.question:
            return panes.answer_panes(self.answers, answer, answer.question)
        return panes.held_panes(self.answers, answer)

    def notebook(self, key: str) -> Json:
        answer = self.answers.by_key[key]
        with reading_marks(self.answers.records) as marks:
            history = marks.log.history(answer.place, answer.student)
        return {"html": panes.whole_notebook(self.answers, answer, history)}

    def file(self, key: str, index: int) -> bytes:
        return list(self.answers.held_files(self.answers.by_key[key]).values())[index]

    def names(self) -> Json:
        return {key: answer.result.who for key, answer in self.answers.by_key.items()}

    def _state(self, changed: Iterable[Answer], schemes: Iterable[Place]) -> Json:
        answers, by_place = self.answers, defaultdict(list)
        for answer in changed:
            by_place[answer.place].append(answer)
        with reading_marks(answers.records) as marks:
            rows = [sheets.rows(answers, marks, place, each) for place, each in by_place.items()]
            return {
                "answers": [row for each in rows for row in each],
                "schemes": [(answers.label(p), sheets.scheme(answers, marks, p)) for p in schemes],
            }

    def _reload(self) -> None:
        course, records = self.answers.course, self.answers.records
        self._built = self._build_stamp()
        records.gradebook.db.expire_all()
        assignment = load_assignment(course, records.gradebook, records.assignment)
        self.answers = Answers(course, records, assignment)

    def _build_stamp(self) -> list[int]:
        release = self.answers.course.release(self.answers.assignment.name)
        return [path.stat().st_mtime_ns for path in sorted(release.glob("*.ipynb"))]
