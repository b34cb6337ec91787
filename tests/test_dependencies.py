import ast
import sys
import tomllib
from importlib import metadata

from courses import ROOT, found
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_all_that_the_package_and_the_course_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    paths = [*found("autograder/**/*.py"), *found("notebooks/figures/*.py")]
    modules = {name for path in paths for name in imported_by(path)} - sys.stdlib_module_names
    owners = metadata.packages_distributions()
    needed = {canonicalize_name(owners.get(name, [name])[0]) for name in modules - {"figures"}}
    assert needed - declared == set()
