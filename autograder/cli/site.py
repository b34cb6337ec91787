from pathlib import Path

from ..course.folder import Course
from ..release.handout import gather
from ..site.addresses import Hosting
from ..site.destination import Destination
from ..site.pages import Site
from .handing_out import prepare
from .opening import open_course
from .terminal import say


def run(
    folder: Path,
    assignments: list[str],
    output: Path,
    url: str | None = None,
    github: str | None = None,
) -> int:
    hosting = Hosting.from_options(url, github)
    course = open_course(folder)
    destination = Destination(course, output)
    prepared = prepare(course, assignments)
    site = Site(course, prepared.handout, hosting)
    destination.write(site.files())
    prepared.say_written(output, "as a website")
    for step, reason in site.only_in_the_zip:
        say(f"{step.written_as} is offered only in the site's zip, since {reason}.")
    for step in prepared.handout.steps:
        code = [cell for cell in step.notebook["cells"] if cell["cell_type"] == "code"]
        if step.is_lesson and code and not any(cell.get("outputs") for cell in code):
            say(f"{step.written_as} shows no results. To add them, run all its cells and save.")
    if not github:
        say('For "Open in Colab" links, put the site on GitHub and add --github ADDRESS.')
    say(f"Next: open {output / 'index.html'} to look. Then put all of {output} on your web host.")
    return 1 if prepared.handout.left_out else 0


def write_from_release(course: Course, output: Path) -> None:
    """For a course that has only just been built."""
    handout = gather(course, {name: course.release(name) for name in course.assignments()})
    Destination(course, output).write(Site(course, handout, Hosting()).files())
