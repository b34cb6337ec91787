from datetime import datetime, timedelta

import pytest
from downloads import called, grade, results, scores, scoring

from autograder.cli import export
from autograder.course.folder import Course
from autograder.errors import CannotStart
from autograder.late import late_policy

POLICY = {
    "due": "2026-09-14 17:00 America/New_York",
    "grace_minutes": 15,
    "percent_per_day": 10,
    "cap_percent": 30,
    "extensions": {"excused": 2},
}
TIMES = {
    "prompt": "14-17-00-00",
    "grace": "14-17-15-00",
    "just": "14-17-15-01",
    "two": "16-09-00-00",
    "capped": "29-09-00-00",
    "excused": "16-09-00-00",
}
ON_TIME = dict.fromkeys(TIMES, 5)


def config(**changes):
    return f"c.Autograder.late = {{'ps1': {POLICY | changes!r}}}"


@pytest.fixture(scope="module")
def class_(new_course):
    course = new_course()
    work = scoring(course, 5)
    grade(course, {f"Set 1_{s}_attempt_2026-09-{t}_ps1.ipynb": work for s, t in TIMES.items()})
    return course


def test_the_policy_is_off_until_set_and_undone_when_removed(class_):
    class_.configure("")
    assert scores(class_) == ON_TIME
    class_.configure(config())
    assert scores(class_) == ON_TIME | {"just": 4.5, "two": 4, "capped": 3.5}
    grade(class_)
    with class_.gradebook() as gradebook:
        assert gradebook.find_assignment("ps1").duedate == datetime(2026, 9, 14, 21)
        assert gradebook.find_submission("ps1", "two").timestamp == datetime(2026, 9, 16, 13)
        assert gradebook.find_submission("ps1", "two").late_submission_penalty == 1
        assert gradebook.find_submission("ps1", "excused").extension == timedelta(days=2)
    class_.configure(config(percent_per_day=20, extensions={"capped": "2026-09-29 09:00"}))
    assert scores(class_) == ON_TIME | {"just": 4, "two": 3.5, "excused": 3.5}
    class_.configure("")
    assert scores(class_) == ON_TIME
    grade(class_)
    with class_.gradebook() as gradebook:
        assert gradebook.find_assignment("ps1").duedate is None


def test_the_penalty_follows_a_manual_mark(class_):
    class_.configure(config())
    for mark, expected in ((3, 6.4), (None, 4)):
        with class_.gradebook() as gradebook:
            gradebook.find_grade("why", "ps1", "ps1", "two").manual_score = mark
            gradebook.db.commit()
        assert scores(class_)["two"] == pytest.approx(expected)


def test_the_courses_own_plugin_sets_the_amount_where_the_policy_gives_none(class_):
    plugin = "\nc.LateSubmissionPlugin.penalty_method = 'zero'"
    class_.configure(config(percent_per_day=None) + plugin)
    assert scores(class_) == ON_TIME | {"just": 0, "two": 0, "capped": 0}


def test_a_time_with_no_zone_costs_marks_only_if_it_is_late_in_every_zone(course):
    course.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=datetime(2026, 9, 14, 12))
    work = scoring(course, 5)
    names = (f"Set 1_{s}_attempt_2026-09-{TIMES[s]}_ps1.ipynb" for s in ("just", "two"))
    assert "just, two: Its time has no zone" in grade(course, dict.fromkeys(names, work))[1]
    assert scores(course) == {"just": 5, "two": 0}


def test_moodle_times_come_from_the_worksheet_and_nothing_is_deducted_without(course):
    course.configure(config())
    files = {f"S_{i}_assignsubmission_file/ps1.ipynb": scoring(course, 5) for i in (1, 2)}
    assert "S (1), S (2): It has no submission time" in grade(course, files)[1]
    assert scores(course) == {"1": 5, "2": 5}
    text = (
        "Identifier,Grade,Maximum Grade,Last modified (submission)\n"
        'Participant 1,{},10,"Tuesday, {} September 2026, 9:05 AM"\nParticipant 2,{},10,-\n'
    )
    (sheet := course.root / "sheet.csv").write_text(text.format("", 15, ""))
    filled = course.root / "out.csv"
    assert "takes none off too" in called(export.run_into, course, sheet, filled)[1]
    assert filled.read_text() == text.format(4.5, 15, 5)
    grade(course, files, force=True)
    assert scores(course) == {"1": 4.5, "2": 5}

    sheet.write_text(text.format("", 22, ""))
    status, said = called(export.run_into, course, sheet, filled)
    assert (status, filled.read_text()) == (1, text.format("", 22, 5))
    assert "Handed in again" in said
    grade(course, worksheet=sheet)
    assert scores(course)["1"] == 3.5

    course.submit("1", b"2026-09-14 10:00:00 UTC", "timestamp.txt")
    grade(course)
    assert results(course)["1"].penalty == 0


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"due": "2026-09-14 17:00"}, "has no time zone"),
        ({"due": "2026-09-14 17:00 EST"}, "not a time zone"),
        ({"due": "03/04/2026 17:00 UTC"}, "in the form"),
        ({"percent_per_day": 110}, "from 0 to 100"),
        ({"grace": 5}, "'grace' is not a setting"),
        ({"extensions": {"a": "2026-09-01 09:00"}}, "before the due date"),
    ],
)
def test_a_faulty_policy_names_its_fault(class_, changes, cause):
    class_.configure(config(**changes))
    with pytest.raises(CannotStart, match=cause):
        late_policy(Course.load(class_.root), "ps1")


def test_an_extension_keeps_the_hour_when_the_clocks_change(class_):
    class_.configure(config(due="2026-10-31 17:00 America/New_York"))
    assert late_policy(Course.load(class_.root), "ps1").extensions["excused"] == timedelta(hours=49)


def test_a_date_set_in_the_formgrader_is_kept_and_the_policy_is_said_to_hold(course):
    course.configure(config())
    course.submit("ann", course.work())
    course.submit("ann", b"2026-09-15 09:00:00 UTC", "timestamp.txt")
    grade(course)
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=datetime(2026, 10, 1))
    assert "2026-09-14 21:00 UTC, is the one that holds" in grade(course)[1]
    assert scores(course) == {"ann": 6.3}
    with course.gradebook() as gradebook:
        assert gradebook.find_assignment("ps1").duedate == datetime(2026, 10, 1)


def test_a_time_that_cannot_be_read_is_held_whenever_there_is_a_due_date(course):
    course.submit("ann", course.work())
    course.submit("ann", b"soon", "timestamp.txt")
    assert grade(course)[0] == 0
    course.configure(config())
    assert results(course)["ann"].status == "held"
    assert [grade(course, force=force)[0] for force in (False, True)] == [1, 1]
