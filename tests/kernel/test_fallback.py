"""A library whose private parts have changed is noticed, and costs only speed."""

from courses import SmallCourse, code, problem_set
from downloads import standing

CHANGED = """
import sys
if 'zygote' in ' '.join(sys.orig_argv):
    import matplotlib.axis
    del matplotlib.axis.Axis._update_ticks
"""


def test_a_patch_that_fails_is_said_and_the_kernels_start_cold(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(CHANGED)
    config = f"c.Autograder.environment = {{'PYTHONPATH': {str(tmp_path)!r}}}"
    cells = [code("import matplotlib.pyplot as plt"), *problem_set()]
    course = SmallCourse(tmp_path / "course", cells, config)
    course.submit("ann", course.work())
    assert "this version of matplotlib cannot be prepared" in course.autograder("grade", "ps1")
    assert standing(course) == {"ann": (7, "graded")}
