"""Nothing is lost, and only what changed is graded again."""

import subprocess
import time
from datetime import datetime

import psutil
from courses import RIGHT, SCRIPTS, cell_of, problem_set
from downloads import graded


def mark_by_hand(course, student, score, comment):
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade("why", "ps1", "ps1", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        gradebook.find_comment("why", "ps1", "ps1", student).manual_comment = comment
        gradebook.db.commit()


def standing(course):
    return {name: (row["score"], row["status"]) for name, row in course.grades().items()}


def start_grading(course):
    command = [SCRIPTS / "autograder", "grade", "ps1"]
    return subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True)


def test_only_what_changed_is_regraded(course):
    for student in ("ann", "bob"):
        course.submit(student, course.work())
    assert "Ran 2 submissions" in graded(course)

    cells = problem_set()
    cells[0].source = cells[0].source.replace("every", "each")
    course.write_source(cells)
    course.autograder("build")
    course.submit("ann", course.work(root_answer="root = abs"))
    assert standing(course)["ann"] == ("", "held")  # never an outdated mark
    assert "Ran 1 submission of ps1; 1 unchanged" in graded(course)

    cells[4].source += "\nassert False"
    course.write_source(cells)
    assert "double changed in source" in graded(course)
    course.autograder("build")
    assert "Ran 2 submissions" in graded(course)

    (course.source / "data.txt").write_text("4")
    assert "Ran 2 submissions" in graded(course)
    assert [score for score, _ in standing(course).values()] == ["0", "2"]


def test_manual_marks_survive_and_a_changed_answer_is_marked_again(course):
    for student in ("same", "changed", "broken"):
        course.submit(student, course.work(why="Because."))
    graded(course)
    for student in ("same", "changed", "broken"):
        mark_by_hand(course, student, 2, "Say more.")
    course.submit("same", course.work(why="Because.", root_answer="root = abs"))
    course.submit("changed", course.work(why="Because big misses matter."))
    course.submit("broken", b"{")

    graded(course, status=1)
    graded(course, status=1, force=True)

    assert standing(course) == {
        "same": ("7", "graded"),
        "changed": ("9", "needs-manual"),
        "broken": ("", "held"),
    }
    with course.gradebook() as gradebook:
        assert gradebook.find_submission("ps1", "broken").score == 9
        assert gradebook.find_comment("why", "ps1", "ps1", "changed").comment == "Say more."


def test_marks_given_under_plain_nbgrader_are_taken_over(course):
    for student in ("same", "changed"):
        course.submit(student, course.work(why="Because."))
    assert course.nbgrader("autograde", "ps1").returncode == 0
    for student in ("same", "changed"):
        mark_by_hand(course, student, 3, "Good.")
    course.submit("changed", course.work(why="Other words."))
    graded(course)
    assert standing(course) == {"same": ("10", "graded"), "changed": ("10", "needs-manual")}


def test_a_written_answer_in_the_wrong_cell_goes_to_the_marker(course):
    in_prompt, deleted = course.work(), course.work()
    cell_of(in_prompt, "why_prompt").source += "\nBecause big misses matter."
    deleted.cells.pop()
    for student, notebook in {
        "in_prompt": in_prompt,
        "deleted": deleted,
        "blank": course.work(),
    }.items():
        course.submit(student, notebook)
    graded(course)
    statuses = {name: status for name, (_, status) in standing(course).items()}
    assert statuses == {"in_prompt": "needs-manual", "deleted": "needs-manual", "blank": "graded"}
    assert "big misses" in str(course.autograded("in_prompt"))


def test_after_a_kill_two_runs_at_once_finish_the_job(course):
    slow = f"import time\ntime.sleep(0.2)\n{RIGHT['root_answer']}"
    for number in range(20):
        course.submit(f"s{number}", course.work(root_answer=slow))
    killed = start_grading(course)
    while killed.poll() is None and len(list(course.root.glob("autograded/*/ps1"))) < 4:
        time.sleep(0.02)
    helpers = psutil.Process(killed.pid).children(recursive=True)
    killed.kill()
    killed.communicate()
    _, alive = psutil.wait_procs(helpers, timeout=5)
    assert helpers and all(process.status() == psutil.STATUS_ZOMBIE for process in alive)

    both = [start_grading(course), start_grading(course)]
    summaries = [process.communicate()[0] for process in both]

    assert [process.returncode for process in both] == [0, 0]
    assert sum("Ran 0 submissions" in summary for summary in summaries) == 1
    assert list(standing(course).values()) == [("7", "graded")] * 20


def test_the_courses_folders_roster_and_late_policy_are_honoured(new_course):
    course = new_course(
        "c.CourseDirectory.submitted_directory = 'inbox'\n"
        "c.CourseDirectory.student_id_exclude = 'staff'\n"
        "c.LateSubmissionPlugin.penalty_method = 'zero'"
    )
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=datetime(2027, 1, 10))
        gradebook.add_student("absent")
    stamps = {
        "early": "2027-01-09 12:00:00 UTC",
        "late": "2027-01-11 12:00:00 UTC",
        "vague": "soon",
        "staff": "",
    }
    for student, stamp in stamps.items():
        course.submit(student, course.work())
        course.submit(student, stamp.encode("utf-8-sig"), "timestamp.txt")
    (course.root / "submitted").rename(course.root / "inbox")
    graded(course, status=1)
    assert standing(course) == {
        "absent": ("", "missing"),
        "early": ("7", "graded"),
        "late": ("0", "graded"),
        "vague": ("", "held"),
    }


def test_a_manual_mark_is_looked_at_again_when_the_test_under_it_comes_out_differently(course):
    depends = "def scale(x):\n    return RATE * double(x) / 2"
    course.submit("bob", course.work(double_answer="double = abs", scale_answer=depends))
    graded(course)
    with course.gradebook() as gradebook:
        gradebook.find_grade("scale", "ps1", "ps1", "bob").manual_score = 2
        gradebook.db.commit()
    graded(course, force=True)
    assert standing(course) == {"bob": ("4", "graded")}
    course.submit("bob", course.work(scale_answer=depends))
    graded(course)
    assert standing(course) == {"bob": ("5", "needs-manual")}


def test_penalties_that_nbgrader_or_a_person_set_stay_until_the_lateness_changes(new_course):
    course = new_course("c.LateSubmissionPlugin.penalty_method = 'zero'")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=datetime(2027, 1, 10))
    for student in ("again", "waived"):
        course.submit(student, course.work(why="Because."))
        course.submit(student, b"2027-01-11 12:00:00 UTC", "timestamp.txt")
    assert course.nbgrader("autograde", "ps1").returncode == 0
    for student in ("again", "waived"):
        mark_by_hand(course, student, 3, "")
    with course.gradebook() as gradebook:
        gradebook.find_submission_notebook("ps1", "ps1", "waived").late_submission_penalty = 0
        gradebook.db.commit()
    assert [score for score, _ in standing(course).values()] == ["3", "10"]

    course.submit("again", b"2027-01-12 12:00:00 UTC", "timestamp.txt")
    assert standing(course)["again"] == ("", "held")
    for _ in range(2):
        graded(course, force=True)
        assert standing(course) == {"again": ("0", "graded"), "waived": ("10", "graded")}

    with course.gradebook() as gradebook:
        gradebook.find_submission_notebook("ps1", "ps1", "again").late_submission_penalty = 1
        gradebook.db.commit()
    assert standing(course)["again"] == ("9", "graded")


def test_nbgraders_penalty_outlives_a_policy_but_not_a_new_date_or_new_marks(new_course):
    plugin = "c.LateSubmissionPlugin.penalty_method = 'zero'"
    course = new_course(plugin)
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=datetime(2027, 1, 10))
    for student, day in {"a-day": 11, "a-week": 17}.items():
        course.submit(student, course.work(why="Because.", root_answer="root = abs"))
        course.submit(student, f"2027-01-{day} 00:00:00 UTC".encode(), "timestamp.txt")
    assert course.nbgrader("autograde", "ps1").returncode == 0
    for student in ("a-day", "a-week"):
        mark_by_hand(course, student, 3, "")

    def scores():
        return [score for score, _ in standing(course).values()]

    course.configure('c.Autograder.late = {"ps1": {"due": "2027-02-01 00:00 UTC"}}')
    assert scores() == ["8", "8"]
    course.configure(plugin)
    assert scores() == ["3", "3"]

    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=datetime(2027, 1, 12))
    cells = problem_set()
    cells[7].source = "assert root(1) == 1"
    course.write_source(cells)
    course.autograder("build")
    graded(course)
    assert scores() == ["10", "0"]
