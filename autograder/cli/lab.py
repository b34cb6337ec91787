import os
import sys
import sysconfig
from contextlib import chdir
from pathlib import Path

from ..course.exchange import provide_exchange
from ..release.shared import copy_shared_files
from .opening import open_course
from .terminal import say

_OWN_ROOT = ("--notebook-dir", "--ServerApp.root_dir")


def run(folder: Path, options: list[str]) -> int:
    course = open_course(folder)
    for name in course.assignments():  # so that source notebooks run before their first build
        copy_shared_files(course, name)
    say(
        f"Opening JupyterLab on {course.root}. Press Ctrl+C twice here to stop it.",
        "  Nbgrader > Formgrader       release, collect and mark",
        "  Nbgrader > Assignment List  fetch and submit, as a student would",
    )
    if sys.platform == "win32":
        say("nbgrader's exchange does not work on Windows. Hand out `autograder bundle`'s zip.")
    elif settings := provide_exchange(course):
        earlier = os.environ.get("JUPYTER_CONFIG_PATH")
        os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, [earlier, str(settings)]))
        say(f"No exchange is set, so this JupyterLab has its own, in {course.show(settings)}/.")
    if "autograder.hooks" not in str(course.config.Autograde):
        say("Here the Autograde button is plain nbgrader's, unconfined. Use `autograder grade`.")
    say("This JupyterLab shows the solutions, so keep its address from students.", "")

    # nbgrader runs some of its own programs by name.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    defaults = ["--allow-root"]
    if not any(option.startswith(_OWN_ROOT) for option in options):
        defaults.append(f"--ServerApp.root_dir={course.root}")
    from jupyterlab.labapp import LabApp

    with chdir(course.root):  # nbgrader's tabs read the settings in the working folder
        LabApp.launch_instance([*defaults, *options])  # type: ignore[no-untyped-call]
    return 0
