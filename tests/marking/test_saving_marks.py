"""What a marker's changes do to the gradebook, to feedback and to other markers."""

import shutil

import pytest
from courses import SmallCourse, cell_of, found, prose, task, written
from downloads import called, grade, graded, results, standing
from markers import SCHEME, assignment, marking

from autograder.cli import feedback, report

PDF = b"%PDF-1.4 an invented essay"
POLICY = "c.Autograder.late = {'ps1': {'due': '2026-09-14 17:00 UTC', 'percent_per_day': 10}}"


def stored(course, student, question="why"):
    """As the formgrader reads it."""
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade(question, "ps1", "ps1", student)
        return grade.manual_score, grade.needs_manual_grade


def page_for(course, student):
    called(feedback.run, course)
    return course.page(student).read_text(encoding="utf-8")


def test_ticks_reach_the_formgrader_the_export_and_feedback_in_words_for_students(course, marker):
    assert marker().give("di-datum", ticks="1", comment="Go <b>on</b>.") == "SAVED"
    assert stored(course, "di-datum") == (1, False)
    with course.gradebook() as gradebook:
        assert gradebook.find_comment("why", "ps1", "ps1", "di-datum").comment == "Go <b>on</b>."
    assert course.grades()["di-datum"]["why"] == "1"
    page = page_for(course, "di-datum")
    assert "Met (1 point):</b> Say what signs do." in page
    assert "Missed (2 points):</b> Compare large and small misses." in page
    assert "SIGNS" not in page and "<b>on" not in page
    row = marker("bo").row("di-datum")
    assert row["marker"] == "ana" and row["time"] >= 1_800_000_000_000


def test_an_item_with_no_words_for_students_does_not_give_the_scheme_away(course, marker):
    (course.root / "marking.toml").unlink()
    marker().give("di-datum", ticks="2", typed=0.5)
    page = page_for(course, "di-datum")
    assert "Item 2 of the mark scheme" in page and "BIG-MISSES" not in page
    assert "(why): 2.5 / 3" in page and "adjustment" in page


def test_a_changed_item_changes_all_who_have_it_but_not_a_formgraders_mark(course, marker):
    ana = marker()
    ana.send(*(ana.change(student, ticks="1") for student in ("ann", "ben", "cy")))
    course.mark("cy-curve", "why", 3)
    first, second = ana.sheets["why"]["scheme"]["items"]
    ana.send(ana.edit("why", [first | {"points": 0.5, "for_students": "New words."}, second]))
    scores = [stored(course, student)[0] for student in ("ann-axis", "ben-bias", "cy-curve")]
    assert scores == [0.5, 0.5, 3]
    assert "New words." in page_for(course, "ben-bias")
    assert "New words." not in course.page("cy-curve").read_text(encoding="utf-8")
    assert "ana gave 1" in marker().row("cy")["notes"][0]


def test_an_answer_whose_only_item_is_removed_waits_until_that_is_undone(course, marker):
    ana = marker()
    ana.give("ann", ticks="1")
    items = ana.sheets["why"]["scheme"]["items"]
    ana.send(ana.edit("why", items[1:]))
    assert stored(course, "ann-axis") == (None, True)
    assert ana.give("ben", ticks="1") == "CONFLICT"
    again = marker("ana again")
    again.send(again.edit("why", items))
    assert stored(course, "ann-axis") == (1, False)


def test_a_scheme_changed_in_the_source_is_offered_and_changes_no_mark_unasked(course, marker):
    marker().give("ann", ticks="2")
    cells = assignment()
    cells[-4].source = SCHEME.replace("- 1 point: SIGNS-CANCEL otherwise\n- 2", "- 3")
    course.write_source(cells)
    course.autograder("build")
    bo = marker("bo")
    assert stored(course, "ann-axis") == (2, False)
    bo.send(bo.edit("why", bo.sheets["why"]["scheme"]["revision"], saw_notes=True))
    assert stored(course, "ann-axis") == (3, False)
    assert marker().sheets["why"]["scheme"]["revision"] is None


def test_two_markers_who_differ_both_keep_their_marks_until_one_is_chosen(course, marker):
    ana, bo = marker("ana"), marker("bo")
    assert ana.give("cy", ticks="1") == "SAVED"
    assert bo.give("cy", ticks="1") == "AGREED"
    assert bo.give("cy", ticks="12") == "CONFLICT"
    assert ana.give("cy", ticks="2") == "SAVED"  # which cannot settle what she has not seen
    assert stored(course, "cy-curve") == (2, True)
    teacher = marker("teacher")
    (rival,) = teacher.row("cy")["decision"]["rivals"]
    assert (rival["marker"], rival["given"]["ticks"]) == ("bo", ["1", "2"])
    teacher.give("cy", ticks="12")
    assert stored(course, "cy-curve") == (3, False)


def test_a_mark_typed_meanwhile_in_the_formgrader_is_not_overwritten(course, marker):
    ana = marker()
    course.mark("cy-curve", "why", 1.5)
    assert ana.give("cy", ticks="12") == "CONFLICT"
    assert stored(course, "cy-curve") == (1.5, True)


def test_regrading_keeps_ticks_and_a_changed_answer_comes_back_with_its_old_mark(course, marker):
    ana = marker()
    ana.send(ana.change("ann", ticks="12"), ana.change("cy", ticks="1"))
    course.submit("cy-curve", course.work(why="On second thoughts.", how="With 2 plots."))
    graded(course, force=True)
    assert ana.give("cy", ticks="2") == "CHANGED"
    assert ana.give("cy", "how", typed=2) == "SAVED"
    after = marker()
    decisions = [after.row(student)["decision"] for student in ("ann", "cy")]
    assert [(d["given"]["ticks"], d["waiting"]) for d in decisions] == [
        (["1", "2"], False),
        (["1"], True),
    ]
    after.give("cy", ticks="1")
    assert standing(course)["cy-curve"] == (10, "graded")


def test_a_regrade_request_outlasts_regrading_and_is_in_the_report(course, marker):
    marker().give("ann", "root", request="My <root> is right.", waiting=True)
    graded(course, force=True)
    called(report.run, course)
    assert "[root] My &lt;root&gt; is right." in (course.root / "reports/ps1.html").read_text(
        "utf-8"
    )
    marker("bo").give("ann", "root", typed=1.5, comment="It fails for 0.")
    (root,) = (q for q in results(course)["ann-axis"].questions if q.name == "root")
    assert (root.score, root.needs_manual, root.request) == (1.5, False, "")
    assert "It fails for 0." in page_for(course, "ann-axis")


def test_a_doubtful_mark_is_shown_with_its_reason_and_can_be_accepted(course, marker):
    course.submit("eve-error", course.work(root_answer="def root(x):\n    import absent_here"))
    grade(course)
    ana = marker()
    assert "absent_here" in ana.row("eve", "root")["notes"][0]
    ana.give("eve", "root")
    graded(course, force=True, student="eve-error")
    assert standing(course)["eve-error"] == (5, "graded")


def test_a_pdf_is_given_a_mark_by_hand_which_stands_until_its_files_change(course, marker):
    course.configure(POLICY)
    course.submit("pat-pdf", PDF, "essay.pdf")
    course.submit("pat-pdf", b"2026-09-15 09:00:00 UTC", "timestamp.txt")
    graded(course, status=1)
    ana = marker()
    assert ana.desk.file(ana.row("pat", "held work")["key"], 0) == PDF
    ana.give("pat", "held work", typed=10, comment="Clear working.")
    graded(course)
    row = course.grades()["pat-pdf"]
    assert (row["score"], row["status"], row["why"]) == ("9", "graded", "")
    with course.gradebook() as gradebook:
        submission = gradebook.find_submission("ps1", "pat-pdf")
        assert (submission.score, submission.late_submission_penalty) == (10, 1)
    page = page_for(course, "pat-pdf")
    assert "9 / 12" in page and "Clear working." in page

    course.submit("pat-pdf", PDF + b", improved", "essay.pdf")
    assert standing(course)["pat-pdf"] == (None, "held")
    decision = marker().row("pat", "held work")["decision"]
    assert decision["waiting"] and decision["given"]["adjustment"] == 10
    course.submit("pat-pdf", course.work())
    assert "its mark by hand, 10, no longer counts" in graded(course)
    assert standing(course)["pat-pdf"] == (6.3, "graded")


@pytest.mark.parametrize("student", ["ann-axis", "pat-pdf"])
def test_undoing_a_mark_by_hand_leaves_the_gradebook_as_it_was(course, marker, student):
    def marks():
        with course.gradebook() as gradebook:
            every = gradebook.assignment_submissions("ps1")
            return {each.student_id: (each.score, each.needs_manual_grade) for each in every}

    marker().give("ann", ticks="1")
    shutil.rmtree(course.root / "submitted" / student, ignore_errors=True)
    course.submit(student, PDF, "essay.pdf")
    grade(course)
    before, ana = marks(), marker()
    ana.give(student, "held work", typed=7.3)
    assert marks()[student] == (pytest.approx(7.3), False)
    ana.give(student, "held work", waiting=True)
    assert marks() == before and standing(course)[student] == (None, "held")


def test_a_backup_carries_ticks_that_left_the_score_as_it_was(course, marker):
    ana = marker()
    ana.give("di", typed=1)
    standing(course)
    ana.give("di", ticks="1")
    standing(course)
    shutil.copy(found(".autograder/backups/*", course.root)[-1], course.root / "gradebook.db")
    bo = marker("bo")
    assert bo.row("di")["decision"]["given"]["ticks"] == ["1"]
    assert bo.give("cy", ticks="2") == "SAVED"


def test_an_answer_written_in_the_wrong_cell_is_shown_and_not_marked_with_others(course, marker):
    for student in ("eve-error", "fay-fit"):
        notebook = course.work()
        notebook.cells.insert(1, prose(f"My answer to question 4 has {len(student)} parts."))
        course.submit(student, notebook)
    grade(course)
    ana = marker()
    assert "has 9 parts" in "".join(ana.desk.panes(ana.row("eve")["key"])["answer"])
    assert ana.row("eve")["same"] != ana.row("fay")["same"]
    assert ana.row("ann")["same"] == ana.row("ben")["same"]


def test_a_course_that_plain_nbgrader_graded_can_be_marked(tmp_path):
    scheme = "Draw it.\n=== BEGIN MARK SCHEME ===\n2 marks: a line\n=== END MARK SCHEME ==="
    cells = [task("note", "Say why.", 0), written("why", "Because.", 1), task("draw", scheme, 2)]
    course = SmallCourse(tmp_path / "plain", cells, build=False)
    assert course.nbgrader("generate_assignment", "ps1").returncode == 0
    notebook = course.work({})
    cell_of(notebook, "why").source = "<script>alert(1)</script>"
    notebook.cells.append(prose("My drawing."))
    course.submit("ann", notebook)
    assert course.nbgrader("autograde", "ps1").returncode == 0

    with marking(course, "ana") as ana:
        shown = {name: ana.desk.panes(ana.row("ann", name)["key"]) for name in ("why", "draw")}
        assert "&lt;script&gt;" in shown["why"]["answer"][0]
        assert "My drawing." in shown["draw"]["answer"][0]
        ana.give("ann", "draw", ticks="1")
        ana.send(ana.change("ann", "why", typed=1), ana.change("ann", "note", typed=0))
    assert standing(course) == {"ann": (3, "graded")}
