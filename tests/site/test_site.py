"""`autograder site` on a small course: what it gives out, and what it will not touch."""

import base64
import io
import json
import os
import re
import shutil
import subprocess
import zipfile

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from courses import ROOT, SCRIPTS, code, found, problem_set, prose, snapshot
from nbformat import v4

from autograder.cli import site
from autograder.course.folder import Course
from autograder.errors import CannotStart
from autograder.files import write_files
from autograder.site.addresses import Hosting
from autograder.site.destination import Destination

SECRETS = (b"SOLUTION-TEXT", b"31337", b"SCHEME-TEXT", b"MODEL-ANSWER", b"PRIVATE", b"NEXT-WEEK")
ODD_TITLE = "Sums_ of `<b>` & |x| *"
PROSE = """\
.. include:: ../source/ps1/ps1.ipynb

<script>window.planted = 1</script>

![A map](map.svg) ![A logo](https://example.org/logo.png)
[Next week](ps2.ipynb), [a reading](reading.ipynb), [notes](notes.txt) and [run](javascript:go()).
"""


def printing(source, text):
    return v4.new_code_cell(source, outputs=[v4.new_output("stream", text=text)])


def write_lesson(course, name, *cells):
    (course.root / "notebooks").mkdir(exist_ok=True)
    nbformat.write(v4.new_notebook(cells=list(cells)), course.root / f"notebooks/{name}.ipynb")


def page(folder, name):
    return BeautifulSoup((folder / name).read_text("utf-8"), "html.parser")


def unpacked(content):
    """The file, and all that is packed inside it."""
    yield content
    archives = [base64.b64decode(text) for text in re.findall(rb"UEsDB[\w+/=]+", content)]
    for archive in archives + [content] * content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            yield from (opened.read(name) for name in opened.namelist())


@pytest.fixture(scope="module")
def week_one(new_course):
    course = new_course()
    shutil.copytree(course.source, course.root / "source/ps2")
    (course.root / "source/ps2/data.txt").write_text("NEXT-WEEK")
    write_lesson(
        course,
        "ps1",
        prose(f"# {ODD_TITLE}\n\n{PROSE}"),
        prose("**Predict before you run:** what is it?"),
        printing("print(6 * 7)", "RESULT"),
        prose("DISCUSSION\n\n## Later\n\nOPEN-TEXT"),
        printing("print(1)", "OPEN-RESULT"),
    )
    write_lesson(course, "ps2", prose("NEXT-WEEK"))
    write_lesson(course, "reading", prose("No heading."))
    files = {"notebooks/map.svg": b"<svg/>", "notebooks/notes.txt": b"1", "LICENSE": b"TERMS"}
    private = ["notebooks/marks.md", "docs/students.md", "README.md"]
    write_files(course.root, files | dict.fromkeys(private, b"PRIVATE"))
    where = ["--url", "https://example.edu/stats", "--github", "ann/site/tree/web/a%20b"]
    assert "2 lessons and 1 assignment" in course.autograder("site", "ps1", "-o", "site", *where)
    return course.root / "site"


def test_nothing_secret_and_no_later_unit_is_on_the_site_even_packed(week_one):
    parts = [part for content in snapshot(week_one).values() for part in unpacked(content)]
    assert parts.count(b"3\n") == 2  # the assignment's data: in its notebook, and in the zip
    assert [secret for part in parts for secret in SECRETS if secret in part] == []


def test_a_result_and_its_discussion_are_behind_a_click_until_the_next_heading(week_one):
    article = page(week_one, "ps1.html").article
    fold = article.details.extract()
    assert not fold.has_attr("open")
    assert re.findall(r"[A-Z-]{6,}", fold.text) == ["RESULT", "DISCUSSION"]
    assert re.findall(r"[A-Z-]{6,}", article.text) == ["OPEN-TEXT", "OPEN-RESULT"]
    assert "print(6 * 7)" in article.text


def test_a_lessons_words_stay_words_and_its_links_lead_within_the_site(week_one):
    lesson = page(week_one, "ps1.html")
    assert lesson.h1.text.rstrip("¶") == "Sums_ of <b> & |x| *"
    assert ".. include::" in lesson.article.text and "planted" not in str(lesson)
    assert [picture["src"] for picture in lesson.select("img")] == ["files/notebooks/map.svg"]
    links = {link.text: link["href"] for link in lesson.article.select("a")}
    assert links["a reading"] == "reading.html" and not {"Next week", "run"} & set(links)
    assert (week_one / links["notes"]).exists()
    assert links["Open in Colab"] == (
        "https://colab.research.google.com/github/ann/site/blob/web/a%20b/notebooks/ps1/ps1.ipynb"
    )


def test_notebooks_have_different_names_no_outputs_and_a_link_onward(week_one):
    lesson, assignment = (nbformat.read(p, 4) for p in found("notebooks/ps1/*", week_one))
    assert [p.name for p in found("notebooks/ps1/*", week_one)] == ["ps1-lesson.ipynb", "ps1.ipynb"]
    nbformat.validate(lesson)
    assert "RESULT" not in json.dumps(lesson) and "](data:image/svg" in lesson.cells[1].source
    assert "(https://example.edu/stats/ps1.html#assignment)" in lesson.cells[-1].source
    assert "(https://example.edu/stats/reading.html)" in assignment.cells[-1].source


def test_the_zip_leads_from_its_start_page_through_every_notebook_and_back(week_one, tmp_path):
    shutil.unpack_archive(found("*.zip", week_one)[0], tmp_path)
    (path,), visited = found("*/START-HERE.ipynb", tmp_path), []
    for _ in range(4):
        address = re.search(r"\]\((.*?)\)", nbformat.read(path, 4).cells[-1].source)[1]
        path = (path.parent / address).resolve()
        visited.append(path.name)
        assert "RESULT" not in path.read_text("utf-8")
    assert visited == ["ps1-lesson.ipynb", "ps1.ipynb", "reading.ipynb", "START-HERE.ipynb"]


@pytest.mark.parametrize("leak", ["lesson", "output", "copy", "glossary"])
def test_a_leak_stops_the_site(course, leak):
    marked = "### BEGIN SOLUTION\nreturn x\n### END SOLUTION"
    write_lesson(course, "one", code(marked) if leak == "lesson" else printing("1", "1"))
    if leak == "output":
        write_lesson(course, "one", printing("show()", marked))
    elif leak == "copy":
        shutil.copy(course.source / "ps1.ipynb", course.source / "ps1.txt")
    elif leak == "glossary":
        (course.root / "notebooks/glossary.md").write_text(marked)
    with pytest.raises(CannotStart, match="solution"):
        site.run(course.root, [], course.root / "site")
    assert not (course.root / "site").exists()


def test_the_teacher_is_told_of_a_notebook_in_r_and_a_lesson_that_was_never_run(course, capsys):
    write_lesson(course, "unrun", prose("Predict before you run."), code("1"), prose("DISCUSSION"))
    course.write_source([prose("# In R")], kernel="ir", language="R")
    assert site.run(course.root, [], course.root / "site") == 0
    said = capsys.readouterr().out
    assert "only in the site's zip, since it is not in Python" in said
    assert "notebooks/unrun.ipynb shows no results" in said
    assert "DISCUSSION" in page(course.root / "site", "unrun.html").details.text
    (download,) = page(course.root / "site", "ps1.html").select("a[download]")
    assert download["href"].endswith(".zip")


@pytest.mark.parametrize(
    "name", [".", "..", "source/web", "release", "notebooks/a", "mine", "file"]
)
def test_a_folder_that_holds_other_things_is_refused(course, name):
    write_files(course.root, {"mine/index.html": b"mine", "file": b"mine"})
    before = snapshot(course.root)
    with pytest.raises(CannotStart, match="Try -o site|new or empty"):
        site.run(course.root, [], course.root / name)
    assert snapshot(course.root) == before


def test_writing_again_removes_only_our_own_files_and_keeps_an_edited_one(course):
    def write(files):
        Destination(Course.load(course.root), course.root / "site").write(files)

    write({"index.html": b"1", "old/unit.html": b"1"})
    (course.root / "site/CNAME").write_text("mine")
    write({"index.html": b"2"})
    assert [path.name for path in found("site/[!.]*", course.root)] == ["CNAME", "index.html"]
    (course.root / "site/index.html").write_text("edited")
    with pytest.raises(CannotStart, match="index.html has been changed"):
        write({"index.html": b"3"})
    assert (course.root / "site/index.html").read_text() == "edited"


@pytest.mark.parametrize("options", [("example.edu", None), (None, "https://example.edu/a/b")])
def test_an_address_of_the_wrong_kind_is_explained(options):
    with pytest.raises(CannotStart, match="as in https://"):
        Hosting.from_options(*options)


def test_the_workflow_is_off_at_first_and_pushes_the_site_alone(course, tmp_path):
    job = yaml.safe_load((ROOT / ".github/workflows/site.yml").read_text())["jobs"]["publish"]
    assert job["if"].startswith("vars.SITE_REPOSITORY != '' &&")
    public = tmp_path / "ann/site.git"
    subprocess.run(["git", "init", "--quiet", "--bare", public], check=True)
    course.write_source([prose("Edited."), *problem_set()])
    env = os.environ | {
        "PATH": os.pathsep.join([str(SCRIPTS), os.environ["PATH"]]),
        **{"RUNNER_TEMP": str(tmp_path), "GITHUB_REPOSITORY": "ann/course", "SITE_TOKEN": "t"},
        **{"SITE_ASSIGNMENTS": "ps1", "GIT_ALLOW_PROTOCOL": "file", "GIT_CONFIG_COUNT": "1"},
        "GIT_CONFIG_KEY_0": f"url.{tmp_path}/.insteadOf",
        "GIT_CONFIG_VALUE_0": "https://x-access-token:t@github.com/",
    }

    def publish(repository):
        script = "\n".join(step["run"] for step in job["steps"][-2:])
        variables = env | {"SITE_REPOSITORY": repository}
        return subprocess.run(["bash", "-ec", script], cwd=course.root, env=variables).returncode

    assert publish("Ann/Course") == 1 and publish("ann/site") == 0
    listing = ["git", "-C", public, "ls-tree", "--name-only", "course-site"]
    names = set(subprocess.check_output(listing, text=True).split())
    assert {"index.html", "notebooks"} <= names and not {"source", "release"} & names
