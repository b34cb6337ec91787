"""What `launcher`'s server imports once for all the commands that it starts."""

import functools
import importlib
import os
import sys

from autograder.quick_imports import skip_unused_parser

skip_unused_parser()
for _name in ("build", "bundle", "check", "export", "feedback", "grade", "gradescope", "report"):
    importlib.import_module(f"autograder.cli.{_name}")
importlib.import_module("rich.progress")
importlib.import_module("nbgrader.apps.nbgraderapp")


# nbgrader starts `alembic` to ask this for each new gradebook, and the answer cannot change.
os.environ["PATH"] += os.pathsep + os.path.dirname(sys.executable)
api = importlib.import_module("nbgrader.api")
api.get_alembic_version = functools.cache(api.get_alembic_version)
api.get_alembic_version()
