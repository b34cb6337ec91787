import random
import tomllib
from itertools import pairwise

from courses import ROOT, found
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.assignment import read_cells
from autograder.likeness import like_together, likeness, profiles
from autograder.marking.scheme import parse_scheme


def test_the_usual_ways_to_write_an_item_are_read_and_the_rest_is_guidance():
    lines = [
        "Mark generously.",
        "- 1 point, the model: a trend",
        "  and a season",
        "* **0,5 marks:** units",
        "3. 2 pts: a plot",
        "-1 point: no labels",
        "- Two points do not make a line.",
    ]
    items, guidance = parse_scheme(lines, {"the": "No.", "the model": "Describe it."})
    assert [(item.points, item.text, item.for_students) for item in items] == [
        (1, "the model: a trend and a season", "Describe it."),
        (0.5, "units", ""),
        (2, "a plot", ""),
        (-1, "no labels", ""),
    ]
    assert guidance == "Mark generously.\n- Two points do not make a line."


@given(st.lists(st.tuples(st.integers(-40, 40), st.text("ab :-*1", min_size=1).filter(str.strip))))
def test_any_items_that_are_written_out_are_read_back(written):
    items, guidance = parse_scheme([f"- {n / 4} points: {text}" for n, text in written], {})
    assert [(item.points, item.text) for item in items] == [(n / 4, t.strip()) for n, t in written]
    assert len({item.id for item in items}) == len(items) and not guidance


def test_each_scheme_of_the_course_adds_up_and_has_words_for_students():
    wording = tomllib.loads((ROOT / "marking.toml").read_text(encoding="utf-8"))
    for path in found("source/*/*.ipynb"):
        pairs = [(a, b) for a, b in pairwise(read_cells(path)[0]) if a.is_task]
        assert {answer.grade_id for _, answer in pairs} == set(wording[path.stem])
        for prompt, answer in pairs:
            words = wording[path.stem][answer.grade_id]
            items, _ = parse_scheme(prompt.source.split("\n"), words)
            assert sum(item.points for item in items) == answer.points
            assert [item.for_students for item in items] == list(words.values())


def test_like_answers_come_together():
    chance = random.Random(1)
    topics = [[f"{letter}{other}" for other in "abcdefghij"] for letter in "klmn"]
    kinds = [chance.randrange(4) for _ in range(400)]
    texts = [" ".join(["the", "line", *chance.sample(topics[kind], 6)]) for kind in kinds]
    order = like_together(texts)
    assert sorted(order) == list(range(400))
    assert sum(kinds[a] != kinds[b] for a, b in pairwise(order)) < 40  # at random, about 300


def test_likeness_runs_from_0_to_1():
    first, same, other, empty = profiles(["r falls", "R  falls!", "no change", ""])
    assert round(likeness(first, same), 9) == 1
    assert likeness(first, other) == likeness(first, empty) == 0
