"""The course that ships, put through the same check that an instructor runs."""

import shutil

from courses import ROOT, found, run


def test_the_whole_course_is_sound(tmp_path):
    run(tmp_path, "autograder", "init", "course")
    shutil.copytree(ROOT / "release", tmp_path / "course" / "release")
    result = run(tmp_path / "course", "autograder", "check")
    assert result.returncode == 0, result.stdout
    assert result.stdout.count(": sound") == len(found("source/*/*.ipynb"))
