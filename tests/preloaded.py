"""What `launcher`'s server imports once for all the commands that it starts."""

import importlib

from autograder.quick_imports import skip_unused_parser

skip_unused_parser()
for _name in ("build", "bundle", "check", "export", "feedback", "grade", "gradescope", "report"):
    importlib.import_module(f"autograder.cli.{_name}")
importlib.import_module("autograder.cli.mark")
importlib.import_module("rich.progress")
importlib.import_module("nbgrader.apps.nbgraderapp")
