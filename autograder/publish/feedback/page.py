"""A student's feedback page."""

import secrets
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from markupsafe import Markup

from ...cells import Cell, language
from ...course.assignment import Assignment, Master
from ...course.folder import STAMP_FILES, Course
from ...files import replacing_folder, write_atomically, write_files
from ...results import Question, Result
from ...sanitize import safe_markdown
from .. import markup
from .shown import Shown, shown_cells
from .working import late_working, markers_changes


@dataclass
class _Block:
    style: str  # "given", "answer" or "test"
    body: Markup
    is_code: bool
    outputs: list[Markup]
    question: Question | None
    comment: Markup


def write_feedback(course: Course, assignment: Assignment, result: Result) -> None:
    work = course.autograded(result.student, assignment.name)
    if any(notebook.is_by_hand for notebook in result.notebooks.values()):
        work = course.submitted(result.student, assignment.name)
    # nbgrader's exchange files a page under the stamps of the submission it belongs to.
    stamps = (work / name for name in STAMP_FILES)
    files = {p.name: p.read_bytes() for p in stamps if p.is_file() and not p.is_symlink()}
    for master in assignment.masters:
        page = feedback_page(course, assignment, master, result)
        files[f"{master.name}.html"] = page.encode(errors="replace")
    with replacing_folder(course.feedback(result.student, assignment.name)) as folder:
        write_files(folder, files)
        add_missing_stamps(folder)


def withdraw_feedback(course: Course, assignment: Assignment, student: str) -> None:
    """For work that is now held, whose older pages would show a mark that no longer stands."""
    for master in assignment.masters:
        (course.feedback(student, assignment.name) / f"{master.name}.html").unlink(missing_ok=True)


def add_missing_stamps(folder: Path) -> None:
    """nbgrader stops releasing a whole class's feedback at the first folder that lacks one."""
    for name, content in zip(STAMP_FILES, ("", secrets.token_hex(32)), strict=True):
        if not (folder / name).exists():
            write_atomically(folder / name, content.encode())


def feedback_page(course: Course, assignment: Assignment, master: Master, result: Result) -> str:
    marks = result.notebooks[master.name]
    folder = course.autograded(result.student, assignment.name)
    blocks = [
        _block(shown, language(master.kernelspec), folder)
        for shown in shown_cells(course, assignment, master, result)
        if shown.question or (shown.cell.lines and not shown.cell.is_test)
    ]
    return markup.TEMPLATES.get_template("feedback.html").render(
        title=assignment.name
        if master.name == assignment.name
        else f"{assignment.name}: {master.name}",
        student=result.who,
        marks=marks,
        examined=master.examined,
        markers_changes=markers_changes,
        late_working=late_working(marks, result.lateness),
        questions=[question for question in marks.questions if question.counts],
        blocks=blocks,
        code_style=markup.CODE_STYLE,
    )


def _block(shown: Shown, language: str, folder: Path) -> _Block:
    cell, is_code = shown.cell, shown.cell.kind == "code"
    if is_code:
        body = markup.code(cell.source, language)
    else:
        body = markup.markdown(cell.source, partial(cell_picture, cell, folder))
    style = "test" if cell.is_test else "answer" if cell.is_answer else "given"
    outputs = list(map(markup.output, shown.outputs))
    comment = markup.markdown(safe_markdown(shown.comment, with_links=True), lambda _: None)
    return _Block(style, body, is_code, outputs, shown.question, comment)


def cell_picture(cell: Cell, folder: Path, address: str) -> str | None:
    if address.startswith("attachment:"):
        return markup.picture_in(cell.attachments.get(address.removeprefix("attachment:"), {}))
    try:
        path = (folder / address).resolve()
        is_inside = path.is_relative_to(folder.resolve())
        return markup.data_url(path.name, path.read_bytes()) if is_inside else None
    except (OSError, ValueError):
        return None
