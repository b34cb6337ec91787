"""The `autograder` command. Each command imports what it needs, so that --help is instant."""

import gc
import sys
from contextlib import closing
from pathlib import Path

import click

from .commands.terminal import printable
from .errors import CannotStart

_FOLDER = click.Path(path_type=Path)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="least-squares-course")
def commands() -> None:
    """Build, grade and give feedback on any nbgrader course.

    Start with `autograder demo`. The other commands, but for `init`, run in a course folder.

    Exit status: 0 done, 1 something needs a person, 2 could not start.
    """


@commands.command()
@click.argument("directory", metavar="[DIR]", type=_FOLDER, required=False)
def demo(directory: Path | None) -> int:
    """Grade an invented class in a new course folder.

    DIR must be new or empty. It defaults to demo, or demo-2 if that is taken, and so on.
    """
    from .commands import demo

    return demo.run(directory)


@commands.command()
@click.argument("directory", metavar="DIR", type=_FOLDER)
def init(directory: Path) -> int:
    """Make your own copy of the least-squares course in DIR."""
    from .commands import init

    return init.run(directory)


@commands.command()
@click.argument("assignment", required=False)
@click.option("--yes", is_flag=True, help="Drop removed questions even if they hold manual marks.")
def build(assignment: str | None, yes: bool) -> int:
    """Make the student versions: source/ to release/.

    With no ASSIGNMENT, builds them all.
    """
    from .commands import build

    return build.run(Path.cwd(), assignment, yes=yes)


@commands.command()
@click.argument("assignment", required=False)
@click.option("--mutate", is_flag=True, help="Also show the small bugs that still earn full marks.")
def check(assignment: str | None, mutate: bool) -> int:
    """Prove that lessons and assignments are sound.

    With no ASSIGNMENT, checks them all.
    """
    from .commands import check

    return check.run(Path.cwd(), assignment, mutate=mutate)


@commands.command()
@click.argument("assignment")
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help="Kernels at once. Default: what the cores and memory allow.",
)
@click.option("--student", metavar="ID", help="Grade this student alone.")
@click.option("--force", is_flag=True, help="Regrade unchanged work too. Manual marks stay.")
@click.option("--unconfined", is_flag=True, help="Run student code with your own rights.")
def grade(
    assignment: str, jobs: int | None, student: str | None, force: bool, unconfined: bool
) -> int:
    """Grade what is new or out of date in submitted/."""
    from .execute.kernels import Kernels

    with closing(Kernels()) as kernels:
        if (usual_source := Path("source", Path(assignment).name)).is_dir():
            kernels.warm_up(usual_source)
        from .commands import grade

        return grade.run(
            Path.cwd(),
            assignment,
            kernels,
            jobs=jobs,
            student=student,
            force=force,
            unconfined=unconfined,
        )


@commands.command()
@click.argument("assignment")
def feedback(assignment: str) -> int:
    """Write each student a page in feedback/."""
    from .commands import feedback

    return feedback.run(Path.cwd(), assignment)


@commands.command()
@click.argument("assignment")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE",
    required=True,
    help="The CSV file to write.",
)
def export(assignment: str, output: Path) -> int:
    """Write the grades as CSV, with a column a question."""
    from .commands import export

    return export.run(Path.cwd(), assignment, output)


def main() -> None:
    # jsonschema spends over a second building this parser for a format that notebooks never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(50_000)  # importing nbgrader makes many objects and no garbage
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = commands(standalone_mode=False)
    except click.ClickException as error:
        error.show()
        status = 2
    except click.Abort:
        status = _fail("Stopped. What was finished is saved; run the command again to go on.", 130)
    except Exception as error:
        status = _fail(_plain_words(error), 2)
    gc.freeze()  # spares a last sweep through everything that was imported
    sys.exit(status)


def _plain_words(error: Exception) -> str:
    from sqlalchemy.exc import DatabaseError

    if isinstance(error, CannotStart):
        return str(error)
    if isinstance(error, DatabaseError):
        return (
            f"The gradebook cannot be used ({error.orig}). Check the disk and the file; if an "
            "older nbgrader made it, back it up and run `nbgrader db upgrade`."
        )
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror or error}. Mend that and try again."
    raise error


def _fail(message: str, status: int) -> int:
    print(printable(message), file=sys.stderr)
    return status
