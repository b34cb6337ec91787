"""A notebook that needs nothing beside it: its first cell carries its files and its packages."""

import base64
import hashlib
import posixpath

from ..archives import zipped
from ..cells import SET_UP, Json, language
from ..limits import MB
from ..release.environment import packages_for, pinned
from ..release.handout import Files, Step
from ..release.students_copy import add_cell

_LARGEST_MB = 5  # a longer cell makes an editor crawl

# All is inside one function, so that it leaves no name that an answer could come to rely on.
# The files get a folder of their own, so that two notebooks, or two versions of one, never clash.
_FIRST_CELL = """\
# @title Run this cell first. It sets up what this notebook needs.
def {function}():
    import base64, importlib.util, io, os, sys, zipfile

    packages = {packages!r}
    needed = {needed!r}
    folder, working_folder = {folder!r}, {working_folder!r}
    packed = "{packed}"

    def missing():
        importlib.invalidate_caches()
        return " ".join(packages[name] for name in packages if not importlib.util.find_spec(name))

    if wanted := missing():
        print("Installing", wanted)
        %pip install --quiet {{wanted}}
    if missing():
        raise ImportError(f"{{missing()}} is not installed. Go online, restart and run this again.")
    if not all(map(os.path.exists, needed)):
        archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed)))
        new = [name for name in archive.namelist() if not os.path.exists(f"{{folder}}/{{name}}")]
        archive.extractall(folder, new)
        os.makedirs(working_folder, exist_ok=True)
        os.chdir(working_folder)
        sys.path.insert(0, os.getcwd())
        print("This notebook's files are in", working_folder)
    print("Ready. Go on to the next cell.")


{function}()"""
_FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form", "editable": False}


def why_not_alone(step: Step) -> str:
    if language(step.notebook["metadata"].get("kernelspec", {})) != "python":
        return "it is not in Python" if step.needs else ""
    if len(zipped(step.needs)) > _LARGEST_MB * MB:
        return f"its files come to over {_LARGEST_MB} MB"
    return ""


def add_first_cell(notebook: Json, step: Step, terms: Files) -> None:
    packages = {module: pinned(name) for module, name in packages_for(step).items()}
    is_python = language(notebook["metadata"].get("kernelspec", {})) == "python"
    if not (is_python and (packages or step.needs)):
        return
    packed = zipped(terms | step.needs if step.needs else {})
    name = step.path.stem if step.is_lesson else step.unit
    folder = f"{name}-files-{hashlib.sha256(packed).hexdigest()[:6]}"
    source = _FIRST_CELL.format(
        function=SET_UP,
        packages=packages,
        needed=[posixpath.relpath(path, step.path.parent) for path in step.needs],
        folder=folder,
        working_folder=f"{folder}/{step.path.parent}",
        packed=base64.b64encode(packed).decode(),
    )
    cell: Json = {"source": source, "metadata": _FOLDED, "outputs": [], "execution_count": None}
    add_cell(notebook, 0, "set-up", cell_type="code", **cell)
