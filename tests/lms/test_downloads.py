import stat
import zipfile
from datetime import datetime

import pytest
from downloads import zipped
from hypothesis import given
from hypothesis import strategies as st

from autograder.archives import File
from autograder.errors import CannotStart
from autograder.lms import download as listing
from autograder.lms.download import open_download, sort_download
from autograder.lms.times import read_time


def sort(*paths, content=b"", titles=("ps1", "ps1")):
    files = [File(tuple(path.split("/")), len(content), lambda: content) for path in paths]
    return sort_download(files, list(titles))


@pytest.mark.parametrize("wrapper", ["", "Downloads/week 1/"])
@pytest.mark.parametrize(
    ("path", "system", "lms_id", "own", "time"),
    [
        ("axisabby_481_9917_ps1_2_3.ipynb", "Canvas", "481", "ps1_2_3.ipynb", ""),
        ("núñezzoë_LATE_483_9918_ps1-1.ipynb", "Canvas", "483", "ps1-1.ipynb", ""),
        ("van_der_fit_late_484_9919_a.ipynb", "Canvas", "484", "a.ipynb", ""),
        ("शर्माअनु_486_9920_ps1.ipynb", "Canvas", "486", "ps1.ipynb", ""),
        ("i̇pekçıft_487_9921_ps1.ipynb", "Canvas", "487", "ps1.ipynb", ""),
        ("team_1_488_9922_ps1.ipynb", "Canvas", "488", "ps1.ipynb", ""),
        ("axisabby_481_9917_20260914_ps1.ipynb", "Canvas", "481", "20260914_ps1.ipynb", ""),
        ("fitfinn_485_text.html", "Canvas", "485", "text.html", ""),
        ("LATE_anon_x7Kq2_9917_ps1.ipynb", "Canvas", "anon-x7Kq2", "ps1.ipynb", ""),
        (
            "Abby Axis_31_assignsubmission_file/a/b_1_2_c.ipynb",
            "Moodle",
            "31",
            "a/b_1_2_c.ipynb",
            "",
        ),
        ("Abby Axis_31_assignsubmission_file_/ps1.ipynb", "Moodle", "31", "ps1.ipynb", ""),
        ("Abby Axis_31_assignsubmission_file_ps1.ipynb", "Moodle", "31", "ps1.ipynb", ""),
        (
            "Set 1_a_axis_attempt_2026-09-14-21-05-33_ps1 (2).ipynb",
            *("Blackboard", "a_axis", "ps1 (2).ipynb", "2026-09-14T21:05:33"),
        ),
        (
            "204-88 - Abby Axis - Sep 14, 2026 120 PM/ps1.ipynb",
            *("Brightspace", "204", "ps1.ipynb", "2026-09-14T13:20:00"),
        ),
        (
            "204-88 - 0042 - Abby Axis- 15 September, 2026 1212AM - a - b.ipynb",
            *("Brightspace", "204", "a - b.ipynb", "2026-09-15T00:12:00"),
        ),
        ("abby.ipynb", "plain", "abby", "abby.ipynb", ""),
        ("PS1 - Abby Axis (1).ipynb", "plain", "Abby Axis", "PS1 - Abby Axis (1).ipynb", ""),
        ("abby_ps1.zip", "plain", "abby", "abby_ps1.zip", ""),
        ("abby/ps1/ps1.ipynb", "plain", "abby", "ps1.ipynb", ""),
    ],
)
def test_each_systems_names_are_read(wrapper, path, system, lms_id, own, time):
    found = sort(wrapper + path)
    ((claim,),) = found.attempts[lms_id]
    assert (found.system, "/".join(claim.own_path), claim.time) == (system, own, time)
    assert claim.flagged_late == ("late" in path.lower())


@given(st.text(st.characters(exclude_characters="/\n", exclude_categories=["Cs"]), min_size=1))
def test_what_a_student_calls_a_file_never_changes_whose_it_is(own):
    for prefix in ("axisabby_31_99_", "Abby Axis_31_assignsubmission_file_"):
        found = sort(prefix + own)
        assert found.attempts["31"][0][0].own_path == (own,)


def test_a_receipt_tells_the_title_from_the_username():
    stem = "ps_1_a_axis_attempt_2026-09-14-21-05-33"
    found = sort(f"{stem}.txt", f"{stem}_ps1.ipynb", content=b"Name: Abby Axis (a_axis)\r\n")
    assert found.attempts["a_axis"][0][0].name == "Abby Axis"
    assert not found.unplaced


def test_dates_in_plain_names_are_not_taken_for_canvas_ids():
    found = sort("abby_2026_10_ps1.ipynb", "ben_2026_10_ps1.ipynb")
    assert (found.system, len(found.attempts)) == ("plain", 2)


def test_plain_files_with_no_one_owner_are_listed():
    unclear = ["Ben.ipynb", "ben (1).ipynb", "ps1.ipynb", "Untitled3.ipynb", "notes.pdf"]
    found = sort("abby.ipynb", *unclear)
    assert (list(found.attempts), set(found.unplaced)) == (["abby"], set(unclear))


@pytest.mark.parametrize("name", ["../a.ipynb", "a/../../b", "/etc/a", "C:\\a", "..\\a.ipynb"])
def test_an_entry_that_points_outside_refuses_the_zip(tmp_path, name):
    path = zipped(tmp_path / "d.zip", {"abby.ipynb": "", name: ""})
    with pytest.raises(CannotStart, match="points outside"), open_download(path):
        pass


def test_links_are_refused(tmp_path):
    link = zipfile.ZipInfo("abby.ipynb")
    link.external_attr = stat.S_IFLNK << 16
    (tmp_path / "abby.ipynb").symlink_to(zipped(tmp_path / "d.zip", {link: "elsewhere"}))
    for path in (tmp_path / "d.zip", tmp_path):
        with pytest.raises(CannotStart, match="is a link"), open_download(path):
            pass


def test_a_zip_past_the_limit_is_refused_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "DOWNLOAD_MB", 0.0001)
    path = zipped(tmp_path / "d.zip", {"a.ipynb": "x" * 60, "b.ipynb": "x" * 60})
    with pytest.raises(CannotStart, match="holds over"), open_download(path):
        pass


@pytest.mark.parametrize(
    "text",
    [
        "Monday, 14 September 2026, 9:05 PM",
        "Monday, September 14, 2026, 9:05\u202fp.m.",
        "Montag, 14. September 2026, 21:05",
        "lunes, 14 de septiembre de 2026, 21:05",
        "понедельник, 14 сентября 2026, 21:05",
        "2026年09月14日 星期一 21:05",
        "2026-09-14T21:05:00",
        "14/09/2026 21:05",
        "9/14/26 9:05 PM",
        "14-Sep-26 21:05",
    ],
)
def test_dates_are_read_however_they_are_spelled(text):
    assert read_time(text) == datetime(2026, 9, 14, 21, 5)


def test_a_date_that_could_be_two_is_not_guessed():
    with pytest.raises(ValueError, match="either way round"):
        read_time("03/04/2026 10:00", ["03/04/2026 10:00"])


@pytest.mark.parametrize(("other", "month"), [("13/04/2026 9:00", 4), ("03/14/2026 9:00", 3)])
def test_other_dates_in_the_column_settle_the_order(other, month):
    assert read_time("03/04/2026 10:00", [other, "-"]).month == month


def test_a_copy_or_a_second_version_is_not_a_new_student():
    found = sort("Copy of ps1.ipynb", "abby.ipynb", "abby_ps1_v2.ipynb", "Copy of ben.ipynb")
    assert (list(found.attempts), len(found.unplaced)) == (["ben"], 3)
