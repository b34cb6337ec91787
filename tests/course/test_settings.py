"""No setting, and no file under submitted/, is passed over in silence."""

import pytest
from courses import ROOT, hidden, marked_by, problem_set
from downloads import grade

from autograder.course.folder import Course
from autograder.errors import CannotStart


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("c.CourseDirectory.ignored = ['a']", "Did you mean c.CourseDirectory.ignore?"),
        ("c.CourseDirectory.ignores.append('a')", "Did you mean c.CourseDirectory.ignore?"),
        ("c.AutoGrader.late = {'ps1': {}}", "Did you mean c.Autograder?"),
        ("c.autograder.late = {'ps1': {}}", "Did you mean c.Autograder?"),
        ("c.Autograde.late = {'ps1': {}}", "Did you mean c.Autograder.late?"),
        ("c.Autograder.timeout = 5", "Did you mean c.Execute.timeout?"),
        ("c.Autograder.memory = 5", "Did you mean c.Autograder.memory_mb?"),
        ("c.Autograder.colour = 5", "c.Autograder.colour is not a setting"),
        ("c.Autograde.Execute.timout = 5", "Did you mean c.Autograde.Execute.timeout?"),
        ("c.Execute.timeout = 2.5", "c.Execute.timeout cannot be 2.5"),
        ("c.Autograder.readable = 'data'", "c.Autograder.readable cannot be 'data'"),
    ],
)
def test_a_slip_stops_the_command_and_is_named(course, line, words):
    course.configure(line)
    with pytest.raises(CannotStart) as refusal:
        Course.load(course.root)
    assert words in str(refusal.value)


def test_what_real_courses_set_is_accepted(course):
    (course.root / "term_settings.py").write_text("SECONDS = 61")
    lines = [
        (ROOT / "nbgrader_config.py").read_text(),
        "import term_settings",
        "c.ExecutePreprocessor.timeout = term_settings.SECONDS",
        "c.Exchange.course_id, c.Exchange.root = 'old-spelling', '/srv/exchange'",
        "c.NbGrader.logfile, c.BaseConverter.force = 'log', True",
        "c.ClearSolutions.code_stub = {'python': '...'}",
        "c.CourseDirectory.db_assignments = [{'name': 'ps1'}]",
        "c.MyPlugin.rate = 3",
    ]
    course.configure("\n".join(lines))
    said = course.autograder("build")
    unknown = [line.split()[2] for line in said.splitlines() if "is not a setting" in line]
    assert unknown == ["c.CourseDirectory.db_assignments", "c.MyPlugin"]


def test_work_that_is_almost_in_place_is_listed(course):
    course.submit("ann", course.work())
    strays = ["upper/PS1/a.ipynb", "flat/a.ipynb", "a.ipynb", "ps1/ben/a.ipynb", ".dot/ps1/a.ipynb"]
    for path in (*strays, "ann/.ps1.earlier/x/a.ipynb", ".DS_Store"):
        (course.root / "submitted" / path).parent.mkdir(parents=True, exist_ok=True)
        (course.root / "submitted" / path).write_text("{}")
    status, said = grade(course)
    assert status == 1 and all(f"submitted/{path}" in said for path in strays)
    assert "earlier" not in said and "DS_Store" not in said


def test_a_setting_that_names_nothing_and_a_hidden_tests_released_file_are_said(course):
    course.configure(
        "c.Autograder.readable = ['big']\nc.Autograde.exclude_overwriting = {'PS1': []}"
    )
    (course.source / "cases.txt").write_text("1")
    course.write_source([*problem_set(), marked_by("more", hidden("", "open('cases.txt')"), 1)])
    said = course.autograder("build")
    assert "readable names big" in said and "exclude_overwriting names PS1" in said
    assert "Released, though only hidden tests name it: cases.txt" in said
