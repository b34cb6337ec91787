"""A course folder, as its nbgrader_config.py describes it."""

import difflib
import glob
import logging
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock
from nbgrader import api, dbutil
from nbgrader.api import Gradebook
from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import make_url
from traitlets import TraitError
from traitlets.config import Application, Config

from ..errors import CannotStart
from ..files import files_in
from .settings import Autograder
from .typos import find_typos

ANSWERS_FILE = "answers.toml"
# nbgrader's own defaults, which hold where no setting names another.
DEFAULT_COURSE_ID, DEFAULT_EXCHANGE = "default_course", Path("/usr/local/share/nbgrader/exchange")
# nbgrader's exchange puts these in a submission's folder.
TIMESTAMP_FILE = "timestamp.txt"
STAMP_FILES = (TIMESTAMP_FILE, "submission_secret.txt")

QUIET_LOG = logging.getLogger("autograder.nbgrader")
QUIET_LOG.addHandler(logging.NullHandler())
QUIET_LOG.propagate = False


def _schema_version() -> str | None:
    from alembic.script import ScriptDirectory

    return ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()


# For a new gradebook nbgrader starts `alembic`, which takes seconds and must be on the PATH.
api.get_alembic_version = _schema_version


class Course:
    def __init__(self, config: Config, directory: CourseDirectory) -> None:
        self.config, self.directory = config, directory
        self.root = Path(directory.root)
        self.own_folder = self.root / ".autograder"
        self.settings = Autograder(config=config)
        self.unknown_settings: list[str] = []
        if directory.groupshared:  # so that another instructor can replace what we write
            os.umask(os.umask(0) & ~stat.S_IRWXG)

    @classmethod
    def load(cls, folder: Path) -> "Course":
        """Read the configuration from every place that nbgrader would."""
        app = NbGrader(raise_config_file_errors=True, log=QUIET_LOG)
        # As in nbgrader, the file may import a module beside it. Last, so that it hides no other.
        if (place := str(folder.resolve())) not in sys.path:
            sys.path.append(place)
        try:
            with chdir(folder):
                app.load_config_file()
                if root := app.config.CourseDirectory.get("root"):  # a global file names the course
                    Application.load_config_file(app, "nbgrader_config.py", os.path.abspath(root))
                typos = find_typos(app.config)
                if faults := [typo.message for typo in typos if typo.stops]:
                    raise CannotStart(f"In nbgrader_config.py, {' '.join(faults)}")
                course = cls(app.config, CourseDirectory(config=app.config, log=QUIET_LOG))
        except CannotStart:
            raise
        except Exception as error:
            kind = "" if isinstance(error, TraitError) else f"{type(error).__name__}: "
            raise CannotStart(
                f"nbgrader_config.py has a fault ({kind}{error}). Mend it."
            ) from error
        if not course.assignments():
            raise CannotStart(
                f"{course.root} is not a course: it has no notebooks in "
                f"{course.directory.source_directory}/ASSIGNMENT/. Change to your course folder, "
                "or make one with `autograder init DIR`."
            )
        course.unknown_settings = [typo.message for typo in typos] + course._names_of_nothing()
        return course

    def _names_of_nothing(self) -> list[str]:
        settings, own_files = self.settings, self.autograde.exclude_overwriting
        absent = {
            "Autograder.shared_files": [
                p for p in settings.shared_files if not any(self.root.glob(p))
            ],
            "Autograder.readable": [
                path
                for path in settings.readable
                if not (self.root / Path(path).expanduser()).exists()
            ],
            "Autograde.exclude_overwriting": sorted(own_files.keys() - set(self.assignments())),
        }
        return [
            f"c.{name} names {each}, which is not there."
            for name in absent
            for each in absent[name]
        ]

    @cached_property
    def autograde(self) -> Autograde:
        """For its settings alone."""
        return Autograde(coursedir=self.directory, config=self.config)

    def source(self, assignment: str) -> Path:
        return self._path(self.directory.source_directory, ".", assignment)

    def release(self, assignment: str) -> Path:
        return self._path(self.directory.release_directory, ".", assignment)

    def submitted(self, student: str, assignment: str) -> Path:
        return self._path(self.directory.submitted_directory, student, assignment)

    def autograded(self, student: str, assignment: str) -> Path:
        return self._path(self.directory.autograded_directory, student, assignment)

    def feedback(self, student: str, assignment: str) -> Path:
        return self._path(self.directory.feedback_directory, student, assignment)

    def earlier_attempts(self, student: str, assignment: str) -> Path:
        """Its name starts with a dot, so that nbgrader does not take it for an assignment."""
        folder = self.submitted(student, assignment)
        return folder.with_name(f".{folder.name}.earlier")

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    def private_paths(self) -> list[Path]:
        """Where solutions, marks and students' work are kept."""
        steps = ("source", "source_with_tests", "solution", "submitted", "autograded", "feedback")
        names = [getattr(self.directory, f"{step}_directory") for step in steps]
        names += filter(None, [make_url(self.directory.db_url).database])
        sources = map(self.source, self.assignments())
        return [*(self.root / name for name in names), *sources, self.reports]

    def refuse_to_overwrite(self, output: Path | None) -> None:
        """For a file that a command is about to write."""
        if not (output and output.is_file()):
            return
        remade = (self.root, self.reports, self.root / self.directory.feedback_directory)
        precious = {*self.private_paths(), self.root / "nbgrader_config.py"} - set(remade)
        if any(output.resolve().is_relative_to(path.resolve()) for path in precious):
            raise CannotStart(f"{output} is one of the course's own files. Name another to write.")

    def notebooks(self, assignment: str) -> list[Path]:
        """The source notebooks that nbgrader releases: none that is hidden or in a subfolder."""
        return sorted(self.source(assignment).glob("[!.]*.ipynb"))

    def support_files(self, assignment: str) -> list[Path]:
        """The other files of the source that nbgrader copies."""
        ignored = [*self.directory.ignore, "*.ipynb", ANSWERS_FILE]
        return files_in(self.source(assignment), ignored)

    def shared_files(self) -> list[Path]:
        return [path for pattern in self.settings.shared_files for path in self.root.glob(pattern)]

    def show(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def assignments(self) -> list[str]:
        names = self.names_in(self.source("\0"))
        return [name for name in names if self.notebooks(name)]

    def find_assignment(self, name: str) -> str:
        """Shells complete `source/ps1/`, so that is accepted for `ps1`."""
        known = self.assignments()
        for candidate in (name, Path(name).name):
            if candidate in known:
                return candidate
        likely = [k for k in known if k.lower().startswith(name.lower())]
        likely = likely or difflib.get_close_matches(name, known, 1)
        advice = f"Did you mean {likely[0]}?" if likely else f"Choose from: {', '.join(known)}."
        raise CannotStart(f"There is no assignment called {name}. {advice}")

    def submitters(self, assignment: str) -> list[str]:
        students = self.names_in(self.submitted("\0", assignment))
        return [student for student in students if not self.is_excluded(student)]

    def is_excluded(self, student: str) -> bool:
        return student in self.directory.student_id_exclude.split(",")

    def gradebook(self) -> Gradebook:
        gradebook = Gradebook(self.directory.db_url, self.directory.course_id or DEFAULT_COURSE_ID)
        if self.directory.groupshared and gradebook.engine.name == "sqlite":
            path = Path(gradebook.engine.url.database)
            with suppress(
                OSError
            ):  # SQLite ignores the umask, and only the file's owner can do this
                path.chmod(path.stat().st_mode | stat.S_IRGRP | stat.S_IWGRP)
        return gradebook

    @contextmanager
    def locked(self, only_reading: bool = False) -> Iterator[None]:
        """Wait for any other command that is changing this course."""
        if only_reading and not os.access(self.own_folder, os.W_OK):
            yield
            return
        with FileLock(self.own_folder / "lock", is_singleton=True):
            yield

    @staticmethod
    def names_in(template: Path) -> list[str]:
        """The names that, put in place of the NUL in `template`, give an existing folder."""
        before, _, after = str(template).partition("\0")
        pattern = re.compile(f"{re.escape(before)}(.*){re.escape(after)}", re.DOTALL)
        found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")
        matches = (pattern.fullmatch(path) for path in found if os.path.isdir(path))
        return sorted(match[1] for match in matches if match)

    def _path(self, step: str, student: str, assignment: str) -> Path:
        return Path(self.directory.format_path(step, student, assignment))
