"""Feedback says what went wrong, gives nothing hidden away, and runs nothing of the student's."""

import re

import checked
import pytest
from bs4 import BeautifulSoup
from courses import RIGHT, cell_of, code, prose
from hostile import DISPLAYS, HOSTILE
from nbformat import v4
from nbgrader.utils import notebook_hash

SECRETS = ("31337", "62674", "7056", "3333", "SOLUTION-TEXT", "SCHEME-TEXT", "MODEL-ANSWER")
PRYING = {
    "prints": "def root(x):\n    print(x)\n    return 2",
    "raises": "def root(x):\n    if x != 4:\n        raise ValueError(x)\n    return 2",
    "names_its_error": "def root(x):\n    if x != 4:\n"
    "        raise type(str(x), (Exception,), {'feedback': str(x)})\n    return 2",
    "reads_history": f"print(In, _i, _ii, _iii)\n%history\n{RIGHT['root_answer']}",
}
ODD_NAME = "=cmd()<b>\x1b[31m[red]"


@pytest.fixture(scope="module")
def marked(new_course):
    course = new_course()
    hostile = course.work(root_answer=DISPLAYS, why="\n\n".join(HOSTILE))
    hostile.cells += [prose("\n\n".join(HOSTILE)), v4.new_raw_cell(HOSTILE[0])]
    hostile.cells[0].source += HOSTILE[1]
    course.submit(ODD_NAME, hostile, "<img src=x onerror=window.planted=1>.ipynb")
    for name, source in PRYING.items():
        course.submit(name, course.work(root_answer=source))
    ann = course.work(
        root_answer="def root(x):\n    return 1 / (x - 4)", why="Since $\\frac{a}{b}<c$."
    )
    ann.cells.append(code("import matplotlib.pyplot as plt\nplt.plot([1, 2]);"))
    ann.cells.remove(cell_of(ann, "scale"))
    course.submit("ann", ann)
    course.submit("ann", b"2027-01-05 10:00:00 UTC", "timestamp.txt")
    course.submit("ann", b"abc123", "submission_secret.txt")
    course.summary = course.autograder("grade", "ps1")
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade("why", "ps1", "ps1", "ann")
        grade.manual_score, grade.needs_manual_grade = 2, False
        gradebook.find_comment("why", "ps1", "ps1", "ann").manual_comment = "Say <why>."
        gradebook.db.commit()
    course.autograder("feedback", "ps1")
    return course


def opened(browser, address, width=900):
    page = browser.new_page(viewport={"width": width, "height": 800})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.route(re.compile("^https?:"), lambda route: route.abort())
    page.goto(address)
    return page, [url for url in requests if not url.startswith(("data:", address))]


def without_pictures(path):
    return re.sub(r"base64,[^\"]*", "", path.read_text(encoding="utf-8"))


def test_the_page_shows_marks_errors_plots_maths_comments_and_repairs(marked, browser):
    page, requests = opened(browser, marked.page("ann").as_uri(), width=360)
    text = page.inner_text("body")
    assert page.inner_text(".total") == "7 / 10"
    assert page.locator(".summary tr").count() == 1 + 4
    for expected in ("ZeroDivisionError", "return 1 / (x - 4)", "Say <why>.", "Put back scale"):
        assert expected in text
    assert page.evaluate("document.querySelector('img').naturalWidth") > 100
    assert page.locator("math mfrac").bounding_box()["height"] > 10
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert requests == []


@pytest.mark.parametrize("student", [*PRYING, "ann"])
def test_nothing_hidden_is_shown(marked, student):
    page = without_pictures(marked.page(student))
    assert [secret for secret in SECRETS if secret in page] == []
    assert "SCHEME-TEXT" in str(marked.autograded(student))  # the marker does see it


def test_no_planted_script_runs_in_feedback_even_without_its_policy(marked, browser, tmp_path):
    bare = re.sub("<meta http-equiv.*", "", marked.page(ODD_NAME).read_text(encoding="utf-8"))
    (tmp_path / "bare.html").write_text(bare, encoding="utf-8")
    page, requests = opened(browser, (tmp_path / "bare.html").as_uri())
    assert page.evaluate("window.planted") is None
    assert (
        page.locator("script, [onerror], [onload], [onmouseover], [href^=javascript]").count() == 0
    )
    assert HOSTILE[0] in page.inner_text("body")
    assert requests == []


def test_no_planted_script_runs_in_the_notebook_that_the_formgrader_shows(
    marked, browser, tmp_path
):
    from nbconvert import HTMLExporter

    html, _ = HTMLExporter(template_name="basic").from_notebook_node(marked.autograded(ODD_NAME))
    (tmp_path / "shown.html").write_text(html, encoding="utf-8")
    page, requests = opened(browser, (tmp_path / "shown.html").as_uri())
    assert page.evaluate("window.planted") is None
    assert (
        page.locator("script, [onerror], [onload], [onmouseover], [href^=javascript]").count() == 0
    )
    assert requests == []


def test_a_students_name_stays_text_in_the_terminal_and_the_csv(marked):
    assert "\x1b" not in marked.summary and "[red]" in marked.summary
    assert f"'{ODD_NAME}" in marked.grades()


def test_nbgraders_exchange_takes_the_page(marked, tmp_path):
    options = ("--course=c", f"--Exchange.root={tmp_path}")
    assert marked.nbgrader("release_feedback", "ps1", *options).returncode == 0
    name = notebook_hash(secret="abc123", notebook_id="ps1")
    assert (tmp_path / f"c/feedback/{name}.html").read_bytes() == marked.page("ann").read_bytes()


def test_an_instructor_can_reveal_tests_but_not_the_mark_scheme(new_course):
    course = new_course("c.Autograder.reveal_tests = True")
    course.submit("ann", course.work())
    course.autograder("grade", "ps1")
    course.autograder("feedback", "ps1")
    page = without_pictures(course.page("ann"))
    assert "7056" in page and "SCHEME-TEXT" not in page


def test_the_page_shows_titles_a_markers_changes_and_how_a_penalty_came_about(checked_course):
    course = checked_course(
        'c.Autograder.late = {"ps1": {"due": "2027-03-01 17:00 Europe/Paris", '
        '"percent_per_day": 10, "cap_percent": 15}}'
    )
    slip = "def centre(values):\n    gaps = values + mean(values)\n    return RATE * gaps"
    path = course.submit("ada", course.work(checked.RIGHT, centre_answer=slip, why="Because."))
    path.with_name("timestamp.txt").write_text("2027-03-02 22:00:00 UTC")
    course.autograder("grade", "ps1")
    course.mark("ada", "centre", 1)
    course.mark("ada", "why", 1, extra_credit=0.5)
    with course.gradebook() as gradebook:
        comment = gradebook.find_comment("why", "ps1", "ps1", "ada")
        comment.manual_comment = "See [the notes](https://example.org/notes), where a<b."
        gradebook.db.commit()
    course.autograder("feedback", "ps1")
    course.autograder("report", "ps1")

    page = BeautifulSoup(course.page("ada").read_text(encoding="utf-8"), "html.parser")
    centre, text = page.find(id="q-centre").text, page.text
    assert "Question on centre: 1 / 2" in centre and "should give: [-9, -6, 15]" in centre
    assert (
        "Look at line 2" in centre and "The test gave 0, and a marker changed that to 1." in centre
    )
    assert "extra credit of 0.5" in page.find(id="q-why").text
    assert (
        "due on 01 Mar 2027, 17:00 CET, and came in on 02 Mar 2027, 23:00 CET: 1 d 6 h late" in text
    )
    assert "2 days, at 10%" in text and "15% of 15.5, which is the most" in text
    assert page.find("a", string="the notes")["href"] == "https://example.org/notes"
    report = (course.root / "reports" / "ps1.html").read_text(encoding="utf-8")
    assert "a slip in one line. Is + the operation" in report
