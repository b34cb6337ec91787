"""The page in Chromium, by keyboard alone, served by the real command or opened from a file."""

import http.client
import re
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import psutil
import pytest
from courses import code, prose
from downloads import called, grade, standing
from hostile import DISPLAYS, HOSTILE
from markers import ANSWERS, serving
from playwright.sync_api import expect

from autograder.cli import mark, report


@pytest.fixture
def context(browser):
    faults = []
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        expect.set_options(timeout=30_000)  # for a busy machine
        yield context
    expect.set_options(timeout=None)
    assert not faults


def opened(context, address):
    page = context.new_page()
    page.goto(address)
    expect(page.locator("#score")).not_to_be_empty()
    return page


def press(page, keys):
    for key in keys.split():
        page.wait_for_selector("body:not(.is-loading)")
        page.keyboard.press(key)


def typed(page, key, text):
    press(page, key)
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def go_to(page, text):
    for key in ["ArrowLeft"] * 4 + ["ArrowRight"] * 4:
        page.wait_for_selector("body:not(.is-loading)")
        if text in page.inner_text("#answer"):
            return
        press(page, key)
    pytest.fail(f"No answer has {text}")


def marks(course, page, question="why"):
    expect(page.locator("#saved")).to_have_text("Saved")
    return [row[question] for row in course.grades().values()]


def test_a_class_is_marked_by_keyboard_with_everything_in_view(course, context):
    with serving(course) as address:
        page = opened(context, address)
        go_to(page, "big misses")
        for part in ("#prompt math", "#model p", "#answer p", "#evidence img", "#items button"):
            expect(page.locator(part).last).to_be_in_viewport(ratio=1)
        expect(page.locator("#guidance")).to_have_text("A guess earns nothing.")
        assert not any(student in page.content() for student in ANSWERS)
        press(page, "a n")
        expect(page.locator("#who")).to_contain_text("ben-bias")
        assert marks(course, page) == ["3", "3", "", ""]

        go_to(page, "custom")
        press(page, "0")
        typed(page, "c", "Give a reason.")
        press(page, "Enter 1 2 u c ArrowDown Enter")
        assert marks(course, page) == ["3", "3", "0", "1"]
        expect(page.locator("#comment")).to_have_value("Give a reason.")

        press(page, "Enter")
        typed(page, "e", "Names a check")
        press(page, "1 Enter . Enter Enter")  # Enter alone passes an answer by, with no mark
        typed(page, "m", "1,5")
        assert sorted(marks(course, page, "how")) == ["", "1", "1", "1.5"]
        typed(page, "e", "2")  # in front of the 1, so the item is worth more than the question
        assert sorted(marks(course, page, "how")) == ["", "1.5", "2", "2"]
        press(page, "u Enter 0 Enter")
        expect(page.locator("#message")).to_contain_text("Everything is marked")
        assert sorted(marks(course, page, "how")) == ["0", "1", "1", "1.5"]
    assert {status for _, status in standing(course).values()} == {"graded"}


def test_a_request_and_held_work_are_settled_from_the_reports_link(course, context):
    course.submit("pat-pdf", b"%PDF-1.4", "essay.pdf")
    grade(course)
    called(report.run, course)
    page = context.new_page()
    page.goto((course.root / "reports" / "ps1.html").as_uri())
    page.get_by_text("the marking page").press("Enter")
    expect(page.locator("body")).to_contain_text("autograder mark ps1")
    with serving(course):
        page.reload()
        expect(page.locator("#score")).not_to_be_empty()
        typed(page, "f", "ann-")
        expect(page.locator("#who")).to_have_text("ann-axis")
        press(page, "1")
        typed(page, "r", "I did say it.")
        expect(page.locator("#notes")).to_have_text("Regrade request: I did say it.")
        press(page, "2 o")
        expect(page.locator("#notice")).to_contain_text("ana: 1. Regrade request: I did say it.")
        press(page, "Escape")
        assert marks(course, page)[:2] == ["3", ""]  # and not her twin's

        typed(page, "f", "pat")
        expect(page.locator("#answer iframe")).to_have_count(1)
        typed(page, "m", "8")
        assert marks(course, page, "score")[-1] == "8"


def test_a_second_marker_is_stopped_and_shown_both_marks(course, context):
    with serving(course, "ana") as first, serving(course, "bo") as second:
        ana, bo = opened(context, first), opened(context, second)
        for page in (ana, bo):
            go_to(page, "custom")
        press(ana, "1")
        assert marks(course, ana)[2] == "1"
        press(bo, "2")
        expect(bo.locator("#notice")).to_be_visible()
        press(bo, "Enter a Escape")
        expect(bo.locator("#choices")).to_contain_text(re.compile("Keep 1.*Take bo's mark: 2"))
        press(bo, "t")
        assert marks(course, bo)[2] == "2"
        expect(ana.locator("#message")).to_contain_text("Someone else has just changed")


def test_a_failed_save_is_shown_and_nothing_is_lost(course, context, tmp_path):
    def rename(old, new):
        with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
            database.execute(f"ALTER TABLE {old} RENAME TO {new}")

    with serving(course) as address:
        page = opened(context, address)
        go_to(page, "custom")
        rename("grade", "gone")
        press(page, "1")
        expect(page.get_by_role("alert")).to_contain_text("not saved. The gradebook cannot be used")
        rename("gone", "grade")
        assert marks(course, page)[2] == "1"
        expect(page.get_by_role("alert")).to_be_hidden()
    press(page, "2")
    expect(page.get_by_role("alert")).to_contain_text("Is it still running?")
    assert called(mark.merge, course, [saved_file(page, tmp_path)])[0] == 0
    assert course.grades()["cy-curve"]["why"] == "3"


def saved_file(page, folder):
    with page.expect_download() as download:
        press(page, "w")
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_an_offline_page_keeps_its_work_and_needs_no_network(course, context, tmp_path):
    called(mark.split, course, "ana")
    address, asked = (course.root / "reports/marking/ps1-ana.html").as_uri(), []
    context.on("request", lambda request: asked.append(request.url))
    page = opened(context, address)
    go_to(page, "cancel, so")
    expect(page.locator("#answer math")).to_be_visible()
    press(page, "2 ]")
    typed(page, "e", "Names a check")
    press(page, "1 c")
    page.keyboard.type("Half typed")
    page.reload()
    page.close()

    page = opened(context, address)
    press(page, "] Enter 1")
    assert called(mark.merge, course, [saved_file(page, tmp_path)])[0] == 0
    rows = course.grades().values()
    assert [row["why"] for row in rows] == ["", "", "", "2"]
    assert sorted(row["how"] for row in rows) == ["", "", "1", "1"]
    assert set(asked) == {address}

    # A later file shows what the teacher has made of a merged mark, and not the browser's copy.
    course.mark("di-datum", "why", 0.5)
    called(mark.split, course, "ana")
    page = opened(context, address)
    go_to(page, "cancel, so")
    expect(page.locator("#score")).to_have_text("0.5 / 3")
    press(page, "]")
    expect(page.locator("#bank")).to_have_text("Half typed")


def test_nothing_planted_by_a_student_or_in_a_returned_file_runs(course, context, marker, tmp_path):
    hostile = "</script>" + "\n\n".join(HOSTILE)
    notebook = course.work(why=f"Mine. {hostile}")
    notebook.cells[-2:-2] = [*map(prose, HOSTILE), code(DISPLAYS)]
    course.submit("zed-planter", notebook)
    grade(course)
    sender = marker(HOSTILE[1])
    item = {"id": HOSTILE[0], "points": 1, "text": hostile, "for_students": hostile}
    changes = sender.edit("why", [item]), sender.change("cy", ticks=[item["id"]], comment=hostile)
    called(mark.merge, course, [sender.file(tmp_path / "sent.json", *changes)])
    called(mark.split, course, "ana")

    with serving(course) as live:
        for address in (live, (course.root / "reports/marking/ps1-ana.html").as_uri()):
            page = opened(context, address)
            go_to(page, "Mine.")
            for part in ("#answer", "#items"):
                expect(page.locator(part)).to_contain_text("<script>window.planted=1</script>")
            active = "main :is(script, [onerror], [onload], [onmouseover], [href], [src^=http])"
            assert page.locator(active).count() == 0
            assert page.evaluate("window.planted") is None
    course.autograder("feedback", "ps1")
    assert "<script" not in course.page("cy-curve").read_text(encoding="utf-8")


def test_the_server_is_for_this_machine_its_own_page_and_the_token(course):
    with serving(course) as address:
        url = urlsplit(address)
        token = url.query.removeprefix("token=")

        def status(path, method="GET", **headers):
            with closing(http.client.HTTPConnection(url.netloc)) as connection:
                connection.request(method, path, "{}" if method == "POST" else None, headers)
                return connection.getresponse().status

        own = {"X-Token": token}
        assert status(f"/?{url.query}") == status("/names", **own) == 200
        assert status("/") == status("/?token=%C3%A9") == status(f"/names?{url.query}") == 403
        assert status(f"/?{url.query}", "POST") == 403
        assert status("/save", "POST", Origin="http://other.invalid", **own) == 403
        assert status("/names", Host="other.invalid", **own) == 403
        assert status("/save", "POST", **own) == 400 and status("/panes?answer=x", **own) == 404
        family = psutil.Process().children(recursive=True)
        sockets = [each.laddr for process in family for each in process.net_connections()]
        assert {each.ip for each in sockets if each.port == url.port} == {"127.0.0.1"}
        link = course.root / "reports" / "mark-ps1.html"
        assert token in link.read_text() and link.stat().st_mode & 0o077 == 0
        assert "cannot be used" in course.autograder("mark", "ps1", "--port", url.port, status=2)
    assert token not in link.read_text()
