"""Finds the notebooks in a submission, whatever they are called and wherever they lie."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from ..cells import Cell
from ..course.folder import STAMP_FILES
from .folder import Submission, unzipped
from .notebook import Unreadable, read_notebook


@dataclass(frozen=True)
class Found:
    path: str
    cells: list[Cell]
    neighbours: dict[str, bytes]  # the student's other files, relative to the notebook


def find_notebooks(submission: Submission) -> tuple[list[Found], dict[str, str]]:
    """The readable notebooks, and why each file that should have been one is not."""
    files, broken_zips = unzipped(submission.files)
    unreadable = dict.fromkeys(broken_zips, "it is a damaged or locked zip")
    unreadable |= {link: "it is a link" for link in submission.links if ".ipynb" in link.lower()}
    notebooks = {}
    for path, content in files.items():
        is_named_so = ".ipynb" in PurePosixPath(path).name.lower() and content[:2] != b"PK"
        if is_named_so or b"{" in content[:16]:
            try:
                notebooks[path] = read_notebook(content)
            except Unreadable as reason:
                if is_named_so:
                    unreadable[path] = str(reason)
    others = {
        path: content
        for path, content in files.items()
        if path not in notebooks and path not in unreadable and path not in STAMP_FILES
    }
    found = [Found(path, cells, _beside(path, others, files)) for path, cells in notebooks.items()]
    return found, unreadable


def _beside(notebook: str, others: dict[str, bytes], files: dict[str, bytes]) -> dict[str, bytes]:
    """Files in the notebook's own folder, over any handed in at the top of the submission."""
    folder = notebook.rpartition("/")[0]
    beside: dict[str, bytes] = {}
    for prefix in dict.fromkeys(["", f"{folder}/" if folder else ""]):
        for path, content in others.items():
            name = PurePosixPath(path.removeprefix(prefix))
            in_another_zip = any(f"{prefix}{parent}" in files for parent in name.parents)
            if path.startswith(prefix) and not in_another_zip:
                beside[str(name)] = content
    return beside
