"""The students' zip: the handout, a start page, and how to install what it needs."""

import sys
from pathlib import PurePosixPath

from nbformat import v4
from packaging.utils import canonicalize_name

from ..archives import zipped
from .environment import packages_for, pinned, with_dependencies
from .handout import Handout, Step
from .students_copy import as_file, invitation, link, relative_address, students_copy

_START = PurePosixPath("START-HERE.ipynb")
_README = """\
# {title}

You need Python {python} or later. Open a terminal in this folder, and type the lines for your
computer. They are the same every time, and for every later zip. Only the first time is slow.

On macOS or Linux:

    python3 -m venv ~/{environment}
    source ~/{environment}/bin/activate
    python -m pip install -r requirements.txt
    jupyter lab {start}

On Windows, in Command Prompt:

    py -m venv "%USERPROFILE%\\{environment}"
    "%USERPROFILE%\\{environment}\\Scripts\\activate"
    python -m pip install -r requirements.txt
    jupyter lab {start}

With conda:

    conda env update -f environment.yml
    conda activate {environment}
    jupyter lab {start}

JupyterLab opens on the start page, which lists the lessons and assignments.

Unzip any later zip somewhere new, or it will replace your work.
"""
_START_PAGE = """\
# {title}

Work down this list. Each notebook ends with a link to the next.

{steps}

## How to work

- Run a notebook's cells in order with Shift+Enter.
- Leave each notebook in its folder: it needs the files around it.
- To hand in an assignment, choose **Kernel > Restart Kernel and Run All Cells**, save, and upload
  its notebook from `release/` where your teacher asks.
"""
_CONDA = """\
name: {environment}
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python={python}
  - pip
  - pip:
      - -r requirements.txt
"""


def students_zip(handout: Handout) -> bytes:
    files = handout.files | _installation(handout) | {str(_START): _start_page(handout)}
    files |= {str(step.path): _notebook(handout, step) for step in handout.steps}
    return zipped({f"{handout.name}/{path}": files[path] for path in sorted(files)})


def _notebook(handout: Handout, step: Step) -> bytes:
    def new_address(path: str) -> str | None:
        target = handout.step_at(path)
        return relative_address(step.path, target.path) if target else None

    onward = f"Go back to {link('the start page', relative_address(step.path, _START))}."
    if following := handout.after(step):
        onward = invitation(following, relative_address(step.path, following.path))
    return as_file(students_copy(step, onward, new_address))


def _start_page(handout: Handout) -> bytes:
    lines = []
    for step in handout.steps:
        is_unlabelled = step.is_lesson and step.title[:1].isdigit()
        words = f"Lesson {step.title}" if is_unlabelled else step.title
        lines.append(f"- {link(words, relative_address(_START, step.path))}")
    text = _START_PAGE.format(title=handout.title, steps="\n".join(lines))
    # With no kernel named, JupyterLab would open on a question about which to use.
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [v4.new_markdown_cell(text, id="start")]
    return as_file(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))


def _installation(handout: Handout) -> dict[str, bytes]:
    packages = {"jupyterlab"}.union(*(packages_for(step).values() for step in handout.steps))
    indirect = [name for name in with_dependencies(packages) if name not in packages]
    words = "".join(c if c.isalnum() else "-" for c in handout.name)
    blanks = {
        "title": handout.title,
        # It is kept outside this folder, so that next week's zip finds it.
        "environment": canonicalize_name(f"{words}-student").lstrip("-"),
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "start": _START,
    }
    texts = {
        "README.md": _README.format_map(blanks),
        "environment.yml": _CONDA.format_map(blanks),
        "requirements.txt": "\n".join(["-c constraints.txt", *map(pinned, sorted(packages)), ""]),
        "constraints.txt": "\n".join([*map(pinned, indirect), ""]),
    }
    return {name: text.encode() for name, text in texts.items()}
