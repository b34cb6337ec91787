"""The commands that the manual shows are run as written, and its links lead somewhere."""

import json
import re
import shlex
import shutil

import pytest
from courses import ANYWHERE, ROOT, found, run
from downloads import scoring, zipped

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *found("docs/**/*.md")]
UNIT = "01-correlation"


def follow(page, folder):
    """The page's `autograder` lines, in order. Other tests run the servers, `lab` and `mark`."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)
    lines = re.findall(r"(?m)^autograder (?!lab|mark).*", "".join(blocks))
    assert lines
    here = folder
    for command in " && ".join(line.partition("#")[0] for line in lines).split(" && "):
        program, *arguments = shlex.split(command.replace("~", str(folder)))
        if program == "cd":
            here /= arguments[0]
            # The reader's part: putting the download where the page names it.
            shutil.copy(folder / "submissions.zip", here)
            with (here / "nbgrader_config.py").open("a") as config:
                config.write(ANYWHERE)
        else:
            result = run(here, program, *arguments)
            assert result.returncode == 0, result.output


@pytest.mark.parametrize("page", ["README.md", "docs/running-a-class.md"])
def test_a_new_course_goes_from_init_to_grades(page, tmp_path):
    blank = json.loads((ROOT / "release" / UNIT / f"{UNIT}.ipynb").read_bytes())
    zipped(tmp_path / "submissions.zip", {"abby.ipynb": json.dumps(blank)})
    follow(page, tmp_path)
    assert "abby,0,25,graded" in (tmp_path / "my-course" / "grades.csv").read_text()
    assert (tmp_path / "my-course" / "feedback" / "abby" / UNIT / f"{UNIT}.html").exists()


def test_the_lms_page_goes_from_a_download_to_an_upload(course):
    zipped(course.root / "submissions.zip", {"axisabby_1_101_ps1.ipynb": scoring(course, 5)})
    (course.root / "canvas.csv").write_text("Student,ID,ps1 (1)\nAbby,1,\n")
    follow("docs/lms.md", course.root)
    assert (course.root / "canvas-filled.csv").read_text().endswith("Abby,1,5\n")
    assert all((course.root / name).exists() for name in ("feedback.zip", "autograder.zip"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8")) if anchor else []
        slugs = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
        assert not anchor or anchor in slugs, anchor
