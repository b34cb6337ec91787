import csv
from collections import Counter

import pytest
from courses import run
from downloads import called, grade, scoring

from autograder.cli import report
from autograder.cli.opening import read_standing


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    result = run(folder, "autograder", "demo")
    assert result.returncode == 0, result.output
    assert result.stdout.rstrip().endswith("01-correlation.html")
    return folder / "demo"


def test_the_demo_repairs_holds_and_fills_the_grade_file(demo):
    results = read_standing(demo, "01-correlation").results
    assert [result.student for result in results if result.status == "held"] == ["ned-noise"]
    assert sum(bool(n.repairs) for r in results for n in r.notebooks.values()) >= 3
    with (demo / "grades-blackboard-filled.csv").open(encoding="utf-8-sig") as file:
        filled = {row[2]: float(row[3]) for row in list(csv.reader(file))[1:] if row[3]}
    assert filled == pytest.approx({r.student: r.score for r in results if r.status == "graded"})
    assert len(filled) >= 20


@pytest.mark.parametrize("width", [1200, 360])
def test_the_report_counts_named_mistakes_offline_and_fits_the_screen(demo, browser, width):
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((demo / "reports" / "01-correlation.html").as_uri())
    questions = [
        q for result in read_standing(demo, "01-correlation").results for q in result.questions
    ]
    top = page.locator(".mistake").first
    sentence = f"It looks as if {top.locator('.name').inner_text()}."
    alike = Counter(q.name for q in questions if sentence in q.verdict.text)
    counts = list(map(int, page.locator(".mistake .count").all_text_contents()))
    assert counts[0] == alike[top.locator("code").inner_text()] == max(counts) > 1
    assert sum(int(n or 0) for n in page.locator(".band").all_text_contents()) == 23
    assert "Ned Noise" in page.inner_text("#attention")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert len(requests) == 1


def test_any_course_gets_pass_rates_and_its_students_text_stays_text(course, browser):
    shout = "def root(x):\n    raise ValueError('<b id=loud>no</b>')"
    files = {
        f"<i>{i}_{i}_assignsubmission_file/a.ipynb": scoring(course, 7, root_answer=shout)
        for i in (1, 2)
    }
    files |= {"C_3_assignsubmission_file/a.ipynb": scoring(course, 2), "<u>stray.txt": ""}
    grade(course, files)
    called(report.run, course)
    page = browser.new_page()
    page.goto((course.root / "reports" / "ps1.html").as_uri())
    assert page.locator(".mistake").first.inner_text().split()[:4] == [
        "2",
        "root",
        "ValueError:",
        "<b",
    ]
    assert "33% of 3" in page.locator("#questions tr", has_text="root").inner_text()
    assert "<u>stray.txt" in page.inner_text("#attention")
    assert "C (3)\n2 of 10" in page.inner_text("#attention")
    assert page.locator("#loud, u, dt i").count() == 0
