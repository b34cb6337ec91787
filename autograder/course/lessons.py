"""Which of a course's files are lessons, and which are no reader's business."""

from pathlib import Path

from .folder import ANSWERS_FILE, Course


def find_lessons(course: Course) -> list[Path]:
    if not course.settings.lessons:
        return []
    folder = course.root / course.settings.lessons
    return sorted(
        path
        for path in folder.rglob("*.ipynb")
        if not (_is_hidden(path, folder) or _is_the_graders(course, path))
    )


def is_public(course: Course, path: Path) -> bool:
    """Whether a file may go out with the lessons. A link is judged by where it leads, too."""
    real, root = path.resolve(), course.root.resolve()
    is_inside = real.is_relative_to(root) and path.is_relative_to(course.root)
    return is_inside and not (_is_hidden(real, root) or _is_the_graders(course, path))


def _is_hidden(path: Path, folder: Path) -> bool:
    return any(part.startswith(".") for part in path.relative_to(folder).parts)


def _is_the_graders(course: Course, path: Path) -> bool:
    real, release = path.resolve(), course.root / course.directory.release_directory
    places = {place.resolve() for place in (*course.private_paths(), release)}
    # Some courses keep their sources at the top, beside the lessons.
    return any(map(real.is_relative_to, places - {course.root.resolve()})) or real.name.startswith(
        (ANSWERS_FILE, "gradebook.db", "nbgrader_config.py")
    )
