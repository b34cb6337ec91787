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
# Our grader takes it out. Under plain nbgrader it does nothing.
_FIRST_CELL = """\
# @title Run this cell first. It sets up what this notebook needs.
def {function}():
    import base64, importlib.util, io, os, pathlib, sys, zipfile

    packages = {packages!r}
    own_folder = {own_folder!r}
    packed = "{packed}"
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return

    def missing():
        importlib.invalidate_caches()
        return " ".join(packages[name] for name in packages if not importlib.util.find_spec(name))

    def clashes(path):
        if path.is_file():
            return path.read_bytes() != files[path]
        return path.exists() or ".." in path.parts

    if wanted := missing():
        print("Installing", wanted)
        %pip install --quiet {{wanted}}
    if missing():
        raise ImportError(f"{{missing()}} is not installed. Go online, restart and run this again.")

    # The files go beside the notebook, unless that would disturb anything of yours.
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed)))
    files = {{pathlib.Path(name): archive.read(name) for name in archive.namelist()}}
    if any(map(clashes, files)):
        os.makedirs(own_folder, exist_ok=True)
        os.chdir(own_folder)
        sys.path.insert(0, os.getcwd())
        print("This notebook's files are in", own_folder)
    for path in files:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[path])
    importlib.invalidate_caches()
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
    files = {posixpath.relpath(path, step.path.parent): step.needs[path] for path in step.needs}
    files |= {f"course-terms/{path}": terms[path] for path in terms if step.needs}
    packed = zipped(files)
    version = hashlib.sha256(packed).hexdigest()[:6]
    source = _FIRST_CELL.format(
        function=SET_UP,
        packages=packages,
        # As deep as the notebook lies in the course, to leave room for a path such as ../data.
        own_folder=f"{step.path.stem}-files-{version}/{step.path.parent}",
        packed=base64.b64encode(packed).decode(),
    )
    cell: Json = {"source": source, "metadata": _FOLDED, "outputs": [], "execution_count": None}
    add_cell(notebook, 0, "set-up", cell_type="code", **cell)
