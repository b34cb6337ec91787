"""`--split` and `--merge`."""

import itertools
import json
import re
import shutil

import pytest
from courses import SmallCourse, snapshot
from downloads import called, grade
from hypothesis import given, settings
from hypothesis import strategies as st
from markers import ANSWERS, assignment

from autograder.cli import mark
from autograder.errors import CannotStart
from autograder.marking.allocation import allocate


def packet_of(course, name):
    page = (course.root / "reports" / "marking" / f"ps1-{name}.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'id="packet">(.*?)</script>', page, re.S)[1])


def shares(course, names):
    called(mark.split, course, names)
    return {
        row["key"]: name
        for name in names.split(",")
        for sheet in packet_of(course, name)["questions"]
        for row in sheet["answers"]
    }


def merge(course, *paths):
    return called(mark.merge, course, list(paths))


def test_each_marker_gets_a_question_with_no_names_and_no_tests(course):
    assert "Wrote reports/marking/ps1-bo.html" in course.autograder(
        "mark", "ps1", "--split", "ana,bo"
    )
    packets = [packet_of(course, name) for name in ("ana", "bo")]
    assert sorted([sheet["key"] for sheet in p["questions"]] for p in packets) == [["how"], ["why"]]
    text = json.dumps(packets)
    assert "It is the custom, says [name]." in text and "RATE is 3" in text
    assert not [secret for secret in (*ANSWERS, "31337", "SOLUTION-TEXT") if secret in text]


def test_a_later_download_reshuffles_no_one(course):
    before = shares(course, "ana,bo,cat")
    course.submit("abe-late", course.work(why="A new thought.", how="With 0 plots."))
    grade(course)
    after = shares(course, "cat,bo,ana")
    assert before.items() <= after.items() and len(after) == len(before) + 2


@given(st.lists(st.integers(1, 30), min_size=1, max_size=6), st.integers(1, 8), st.data())
def test_answers_are_shared_by_question_and_stay_where_they_were(sizes, team, data):
    markers = [f"marker {number}" for number in range(team)]
    questions = [[[f"{q}/{n}", f"{q}/{n}'"] for n in range(size)] for q, size in enumerate(sizes)]
    early = [groups[: data.draw(st.integers(0, len(groups)))] for groups in questions]
    first = allocate(early, markers, {})
    second = allocate(questions, markers, first)
    assert first.items() <= second.items() and len(second) == 2 * sum(sizes)
    assert all(second[one] == second[twin] for groups in questions for one, twin in groups)

    at_once = allocate(questions, markers, {})
    teams = [{at_once[group[0]] for group in groups} for groups in questions]
    assert sum(map(len, teams)) <= max(team, len(sizes))
    assert len(set(at_once.values())) == min(team, sum(sizes))


def test_files_merge_in_any_order_and_more_than_once(course, marker, tmp_path):
    ana, bo = marker("ana"), marker("bo")
    ann = ana.change("ann", ticks="12")
    files = [
        ana.file(tmp_path / "early.json", ann, ana.change("cy", ticks="2")),
        ana.file(tmp_path / "late.json", ann, ana.change("cy", ticks="1")),
        bo.file(tmp_path / "bo.json", bo.change("di", typed=0)),
    ]
    for number, order in enumerate([files, files[::-1]]):
        copy = SmallCourse.at(shutil.copytree(course.root, tmp_path / str(number)))
        merge(copy, *order)
        status, said = merge(copy, *order)
        assert [row["why"] for row in copy.grades().values()] == ["3", "", "1", "0"]
        assert status == 0 and "2 marks, 2 already here" in said
        assert re.search(r"why +ana +2\.00 +from 2 answers\n +why +bo +0\.00", said)


def test_a_conflict_is_listed_with_both_sides_and_stays_settled(course, marker, tmp_path):
    ana, bo = marker("ana"), marker("bo")
    files = [
        ana.file(tmp_path / "ana.json", ana.change("cy", ticks="1")),
        bo.file(tmp_path / "bo.json", bo.change("cy", ticks="2", comment="\x1b[2J")),
    ]
    said = course.autograder("mark", "ps1", "--merge", *files, status=1)
    assert "cy-curve: [why] ana gave 1; bo gave 2" in said and "\x1b" not in said
    marker("teacher").give("cy", typed=1.5)
    assert merge(course, *files)[0] == 0
    assert course.grades()["cy-curve"]["why"] == "1.5"


def test_a_mark_for_an_answer_that_has_changed_is_refused(course, marker, tmp_path):
    ana = marker()
    changes = [ana.change("cy", ticks="1"), ana.change("cy", "how", typed=2)]
    path = ana.file(tmp_path / "ana.json", *changes)
    course.submit("cy-curve", course.work(why="Something else.", how="With 2 plots."))
    status, said = merge(course, path)
    assert status == 1 and "2 refused" in said and "Then merge again" in said
    grade(course)
    status, said = merge(course, path)
    assert status == 1 and "cy-curve: [why] The answer has changed since ana saw it." in said
    assert [course.grades()["cy-curve"][name] for name in ("why", "how")] == ["", "2"]


def test_a_reworded_prompt_is_not_a_changed_answer(course, marker, tmp_path):
    ana = marker()
    path = ana.file(tmp_path / "ana.json", ana.change("cy", "root", typed=1))
    cells = assignment()
    cells[5].source = "Something quite unlike what was handed out."
    course.write_source(cells)
    course.autograder("build")
    grade(course, force=True, student="cy-curve")
    assert merge(course, path)[0] == 0
    assert course.grades()["cy-curve"]["root"] == "1"


def test_items_made_by_two_markers_are_both_kept_and_a_crossed_edit_is_listed(
    course, marker, tmp_path
):
    files = []
    for each, student, points in [(marker("ana"), "ann", 0.5), (marker("bo"), "ben", 1.5)]:
        own = {"id": each.name[0], "points": points, "text": f"By {each.name}"}
        first, second = each.sheets["why"]["scheme"]["items"]
        edits = each.edit("how", [own]), each.edit("why", [first | {"points": points}, second])
        tick = each.change(student, "how", ticks=own["id"])
        files.append(each.file(tmp_path / f"{each.name}.json", *edits, tick))
    status, said = merge(course, *files)
    assert status == 1 and "The items of why: bo made 1.5 points of" in said
    assert [row["how"] for row in course.grades().values()] == ["0.5", "1.5", "", ""]


def test_one_bad_file_stops_the_merge_before_anything_changes(course, marker, tmp_path):
    ana = marker()
    good = ana.file(tmp_path / "good.json", ana.change("cy", typed=1))
    text, bad, before = good.read_text(), tmp_path / "bad.json", snapshot(course.root)
    for content, words in [
        ("<!DOCTYPE html>", "is a web page"),
        (text[:-9], "cannot be read"),
        (text.replace('"adjustment": 1', '"adjustment": 1e999'), "cannot be read"),
        (text.replace('"ps1"', '"ps2"'), "for ps2, not ps1"),
        (text.replace(ana.data["class_id"], "last year"), "another class"),
    ]:
        bad.write_text(content)
        with pytest.raises(CannotStart, match=words):
            merge(course, good, bad)
    assert snapshot(course.root) == before


def test_a_damaged_file_is_read_or_refused_and_never_crashes(course, marker, tmp_path):
    ana = marker()
    content = ana.file(
        tmp_path / "a.json", ana.change("cy", ticks="1"), ana.edit("why", [])
    ).read_bytes()
    names = (tmp_path / f"{number}.json" for number in itertools.count())

    @settings(max_examples=150)
    @given(st.integers(0, len(content)), st.integers(0, 8), st.binary(max_size=4))
    def damage(at, cut, added):
        (path := next(names)).write_bytes(content[:at] + added + content[at + cut :])
        try:
            assert mark.read_marks_file(path, ana.desk.answers).assignment == "ps1"
        except CannotStart as refusal:
            assert path.name in str(refusal)

    damage()


@pytest.mark.parametrize(
    "options",
    [["--split", "ana,Ana"], ["--split", "../x"], ["--split", ""], ["--merge"], ["x.json"]],
)
def test_bad_options_are_refused(course, options):
    before = snapshot(course.root)
    course.autograder("mark", "ps1", *options, status=2)
    assert snapshot(course.root) == before
