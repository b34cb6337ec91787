import os
import shutil

import pytest
from checked import checked_set
from courses import SmallCourse
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def built_course(tmp_path_factory):
    return SmallCourse(tmp_path_factory.mktemp("built") / "course")


@pytest.fixture(scope="session")
def new_course(built_course, tmp_path_factory):
    """Makes a copy of the small course, already built."""

    def make(config=""):
        root = tmp_path_factory.mktemp("c") / "my cöurse"
        course = SmallCourse.at(shutil.copytree(built_course.root, root))
        course.configure(config)
        return course

    return make


@pytest.fixture(scope="session")
def checked_course(tmp_path_factory):
    """Makes a copy of the course that is written with our checks, already built."""
    built = SmallCourse(tmp_path_factory.mktemp("checked") / "course", checked_set())

    def make(config=""):
        course = SmallCourse.at(
            shutil.copytree(built.root, tmp_path_factory.mktemp("k") / "course")
        )
        course.configure(config)
        return course

    return make


@pytest.fixture
def course(new_course):
    return new_course()


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=program, args=flags)
