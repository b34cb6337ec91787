"""One submission, from its files to its marks: intake, restore, execute, score."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath

from ..course.assignment import Assignment, Master
from ..errors import Held
from ..kernel.kernels import Kernels
from ..kernel.runner import NotebookRunner
from ..restore import Restored, restore
from .execution import Reference, Turn, released_notebooks, take_turn
from .marks import Marks, nothing_handed_in, score
from .recognise import Lookalikes
from .review import assign_blame, tampering_notes
from .submission import Found, Submission, find_notebooks
from .workspace import working_files

_MOST_RIVALS = 5
Rival = tuple[Found, Restored]  # a notebook that could be the one to mark


@dataclass
class GradedNotebook:
    master: Master
    marks: Marks
    restored: Restored | None = None  # these two are None where it was not handed in
    turn: Turn | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)  # told to the student too


class Grader:
    """Safe to share between threads. It writes nothing outside each kernel's scratch folder."""

    def __init__(
        self, assignment: Assignment, kernels: Kernels, lookalikes: Lookalikes | None = None
    ) -> None:
        self._assignment, self._kernels, self._lookalikes = assignment, kernels, lookalikes
        self.reference = Reference(assignment, kernels)
        self._released = released_notebooks(assignment)

    def grade(self, submission: Submission) -> list[GradedNotebook]:
        """Raises Held where no fair mark can be given."""
        found, unreadable = find_notebooks(submission)
        candidates = self._sort_by_master(found)
        placed = {f.path for rivals in candidates.values() for f, _ in rivals}
        strangers = [notebook for notebook in found if notebook.path not in placed]
        runner, graded, left = NotebookRunner(self._kernels), [], dict(self._released)
        for master in self._assignment.masters:
            rivals, expected = candidates[master.name], f"{master.name}.ipynb"
            has_own_name = any(notebook.path == expected for notebook, _ in rivals)
            for path, reason in () if has_own_name else unreadable.items():
                if not rivals or path.lower().endswith((".ipynb", ".zip")):
                    raise Held(
                        f"{path} cannot be read: {reason}. Ask the student to send it again."
                    )
            if rivals:
                best = self._best_of(master, rivals, partial(self._grade, master, runner, left))
                graded.append(best)
                left |= best.turn.left if best.turn else {}
            elif strangers:
                raise self._not_this_assignment(strangers[0], expected)
            elif placed:
                repairs = [f"{expected} was not handed in, so it earned 0."]
                graded.append(GradedNotebook(master, nothing_handed_in(master), repairs=repairs))
            else:
                names = ", ".join(list(submission.files)[:5]) or "nothing"
                raise Held(f"It has no notebook, only {names}. Ask the student for {expected}.")
        graded[0].repairs += [f"Did not follow the link {link}." for link in submission.links[:5]]
        graded[0].marks.notes += [f"Ignored {path}: {why}." for path, why in unreadable.items()][:5]
        return graded

    def _sort_by_master(self, found: list[Found]) -> dict[str, list[Rival]]:
        masters = self._assignment.masters
        candidates: dict[str, list[Rival]] = {master.name: [] for master in masters}
        for notebook in found:
            versions = [(master, restore(master, notebook.cells)) for master in masters]
            stem = PurePosixPath(notebook.path).name.lower().partition(".ipynb")[0]
            # A notebook's name settles it, unless its contents plainly say otherwise.
            master, restored = max(
                versions, key=lambda v: v[1].resemblance * (1.5 if v[0].name.lower() == stem else 1)
            )
            if restored.resemblance:
                candidates[master.name].append((notebook, restored))
        return candidates

    def _best_of(
        self, master: Master, rivals: list[Rival], grade: Callable[[Rival], GradedNotebook]
    ) -> GradedNotebook:
        expected = f"{master.name}.ipynb"
        if len(rivals) > 1:  # some students hand in their whole course folder
            rivals = [rival for rival in rivals if not self._closer(rival[0])] or rivals
        rivals = sorted(rivals, key=lambda rival: (rival[0].path != expected, rival[0].path))
        distinct: dict[object, Rival] = {}
        for rival in rivals:
            distinct.setdefault(rival[1].work, rival)
        paths = [notebook.path for notebook, _ in rivals]
        undecided = Held(
            f"Several notebooks could be {expected}, and they differ: {', '.join(paths)}. "
            "Leave only the one to mark, and grade again."
        )
        if len(distinct) > _MOST_RIVALS:
            raise undecided
        first, *others = map(grade, distinct.values())
        for other in others:
            if _would_gain(first.marks, other.marks):
                raise undecided
            if paths[0] != expected and _would_gain(other.marks, first.marks):
                raise undecided
        # Work that passes the tests is this assignment, whatever its prompts say.
        if _fails_most_tests(first) and self._closer(rivals[0][0]):
            raise self._not_this_assignment(rivals[0][0], expected)
        if paths != [expected]:
            rest = f", and not {', '.join(paths[1:])}" if paths[1:] else f" as {expected}"
            first.repairs.insert(0, f"Graded {paths[0]}{rest}.")
        return first

    def _closer(self, notebook: Found) -> str:
        return self._lookalikes.closer(notebook.cells) if self._lookalikes else ""

    def _not_this_assignment(self, notebook: Found, expected: str) -> Held:
        name = "Its notebook" if notebook.path == expected else notebook.path
        clue = f", and looks like {other}" if (other := self._closer(notebook)) else ""
        return Held(f"{name} is not this assignment{clue}. Ask the student for {expected}.")

    def _grade(
        self, master: Master, runner: NotebookRunner, left: dict[str, bytes], rival: Rival
    ) -> GradedNotebook:
        (notebook, restored), support = rival, self._assignment.support
        code = "\n".join(source for source, _ in restored.steps.values())
        libraries = self._kernels.installed_modules
        files, repairs = working_files(support, notebook.neighbours, libraries, code)
        turn = take_turn(runner, self._assignment, master, restored, files | left)
        marks = score(master, restored, turn.runs)
        assign_blame(master, turn, marks, self.reference)
        marks.notes += tampering_notes(restored)
        repairs = [*restored.notes, *repairs]
        for index, run in turn.runs.items():
            if run.accident:
                name = restored.cells[index].cell.grade_id or f"cell {index + 1}"
                repairs.append(f"Went on after {name}. {run.outputs[-1]['evalue']}")
        return GradedNotebook(master, marks, restored, turn, files, repairs)


def _fails_most_tests(graded: GradedNotebook) -> bool:
    tests = [cell for cell in graded.master.cells if cell.is_test]
    earned = sum(graded.marks.by_id[test.grade_id].score or 0 for test in tests)
    return 2 * earned <= sum(test.points for test in tests)


def _would_gain(chosen: Marks, other: Marks) -> bool:
    """Whether `other` does better on a test, or has a different answer for a person to mark."""
    for name, mark in other.by_id.items():
        mine = chosen.by_id[name]
        if mark.score is None:
            if mark.work != mine.work:
                return True
        elif mine.score is not None and mark.score > mine.score:
            return True
    return False
