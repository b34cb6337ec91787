import shutil
from contextlib import ExitStack

import pytest
from courses import SmallCourse
from markers import graded_class, marking


@pytest.fixture(scope="session")
def graded(tmp_path_factory):
    return graded_class(tmp_path_factory.mktemp("marking") / "course")


@pytest.fixture
def course(graded, tmp_path):
    return SmallCourse.at(shutil.copytree(graded.root, tmp_path / "my cöurse"))


@pytest.fixture
def marker(course):
    """Opens the page afresh, as the named marker."""
    with ExitStack() as stack:
        yield lambda name="ana": stack.enter_context(marking(course, name))
