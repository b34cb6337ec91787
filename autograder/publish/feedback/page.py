"""A student's feedback page. Locked cells are shown as released, so nothing hidden gets in."""

import json
import secrets
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from markupsafe import Markup

from ...cells import Cell, Json
from ...course.assignment import Assignment, Master
from ...course.folder import STAMP_FILES, Course
from ...files import replacing_folder, write_atomically, write_files
from ...record.results import NotebookResult, Question, Result
from ...record.safe import safe_markdown
from .. import markup


@dataclass
class _Block:
    style: str  # "given", "answer" or "test"
    body: Markup
    is_code: bool
    outputs: list[Markup] = field(default_factory=list)
    question: Question | None = None
    comment: str = ""


def write_feedback(course: Course, assignment: Assignment, result: Result) -> None:
    autograded = course.autograded(result.student, assignment.name)
    # nbgrader's exchange files a page under the stamps of the submission it belongs to.
    files = {n: (autograded / n).read_bytes() for n in STAMP_FILES if (autograded / n).exists()}
    for master in assignment.masters:
        page = feedback_page(course, assignment, master, result)
        files[f"{master.name}.html"] = page.encode(errors="replace")
    with replacing_folder(course.feedback(result.student, assignment.name)) as folder:
        write_files(folder, files)
        add_missing_stamps(folder)


def add_missing_stamps(folder: Path) -> None:
    """nbgrader stops releasing a whole class's feedback at the first folder that lacks one."""
    for name, content in zip(STAMP_FILES, ("", secrets.token_hex(32)), strict=True):
        if not (folder / name).exists():
            write_atomically(folder / name, content.encode())


def feedback_page(course: Course, assignment: Assignment, master: Master, result: Result) -> str:
    marks = result.notebooks[master.name]
    folder = course.autograded(result.student, assignment.name)
    path = folder / f"{master.name}.ipynb"
    cells = json.loads(path.read_bytes())["cells"] if path.exists() else []
    blocks = (_block(master, cell, marks, folder, course.settings.reveal_tests) for cell in cells)
    return markup.TEMPLATES.get_template("feedback.html").render(
        title=assignment.name
        if master.name == assignment.name
        else f"{assignment.name}: {master.name}",
        student=result.student,
        marks=marks,
        questions=[question for question in marks.questions if question.points],
        blocks=[block for block in blocks if block],
        code_style=markup.CODE_STYLE,
    )


def _block(
    master: Master, content: Json, marks: NotebookResult, folder: Path, reveal: bool
) -> _Block | None:
    cell = shown = Cell.from_json(content)
    released = master.by_grade_id.get(cell.grade_id)
    if cell.is_locked or (released and released.is_locked):
        if not released:
            return None
        shown = cell if reveal and released.is_test else released
    # What a hidden test prints, or makes the student's code print, is as secret as the test.
    outputs = content.get("outputs", []) if shown.lines == cell.lines else []
    question = next((q for q in marks.questions if q.name == cell.grade_id and q.points), None)
    if shown.is_test:
        if not question:
            return None
        outputs = [output for output in outputs if reveal or output["output_type"] != "error"]
    if cell.kind == "code":
        body = markup.code(shown.source, str(master.kernelspec.get("language", "python")))
    else:
        body = markup.markdown(shown.source, partial(_picture, shown, folder))
    if not (shown.lines or question):
        return None
    style = "test" if shown.is_test else "answer" if cell.is_answer else "given"
    comment = markup.markdown(safe_markdown(marks.comments.get(cell.grade_id, "")), lambda _: None)
    return _Block(
        style, body, cell.kind == "code", list(map(markup.output, outputs)), question, comment
    )


def _picture(cell: Cell, folder: Path, address: str) -> str | None:
    if address.startswith("attachment:"):
        return markup.picture_in(cell.attachments.get(address.removeprefix("attachment:"), {}))
    try:
        path = (folder / address).resolve()
        is_inside = path.is_relative_to(folder.resolve())
        return markup.data_url(path.name, path.read_bytes()) if is_inside else None
    except (OSError, ValueError):
        return None
