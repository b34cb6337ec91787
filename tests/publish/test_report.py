from downloads import called, grade, scoring

from autograder.cli import report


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
