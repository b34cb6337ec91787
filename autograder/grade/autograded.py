"""The autograded notebook, as nbgrader's formgrader expects it."""

import json
from dataclasses import replace
from pathlib import Path

from ..cells import Cell, notebook_json
from ..course.assignment import Master
from ..files import write_atomically
from ..sanitize import safe_attachments, safe_markdown, safe_output
from .execution import NotebookRun


def notebook_bytes(run: NotebookRun) -> bytes:
    cells, count = [], 0
    for index, placed in enumerate(run.notebook.cells):
        cell = placed.cell
        if index in run.cells:
            count += 1
            outputs = [safe_output(output, count) for output in run.cells[index].outputs]
            cells.append(cell.to_json(outputs, count))
        elif placed.role == "student" and cell.kind != "code":
            text, pictures = safe_markdown(cell.source), safe_attachments(cell.attachments)
            # A raw cell would go into the page as it stands.
            safe = replace(cell, kind="markdown", source=text, attachments=pictures)
            cells.append(safe.to_json())
        else:
            cells.append(cell.to_json())
    kept = ("kernelspec", "language_info")
    return notebook_json(cells, {k: v for k, v in run.master.metadata.items() if k in kept})


def refresh_prompts(path: Path, master: Master) -> None:
    """Markers read the scheme in this copy, and rewording that calls for no new run."""
    notebook = json.loads(path.read_bytes())
    is_stale = False
    for content in notebook["cells"]:
        cell = Cell.from_json(content)
        current = master.by_grade_id.get(cell.grade_id)
        if current and current.is_locked and current.kind == cell.kind != "code":
            content["source"] = master.in_full(current).source
            is_stale |= content["source"] != cell.source
    if is_stale:
        write_atomically(path, json.dumps(notebook).encode())
