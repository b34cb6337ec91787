"""The autograded notebook, as nbgrader's formgrader expects it."""

from dataclasses import replace

from ..cells import notebook_json
from ..sanitize import safe_attachments, safe_markdown, safe_output
from .grader import GradedNotebook


def notebook_bytes(graded: GradedNotebook) -> bytes:
    cells, count = [], 0
    for index, placed in enumerate(graded.restored.cells if graded.restored else ()):
        cell = placed.cell
        if run := graded.turn and graded.turn.runs.get(index):
            count += 1
            cells.append(cell.to_json([safe_output(out, count) for out in run.outputs], count))
        elif placed.role == "student" and cell.kind != "code":
            text, pictures = safe_markdown(cell.source), safe_attachments(cell.attachments)
            # A raw cell would go into the page as it stands.
            safe = replace(cell, kind="markdown", source=text, attachments=pictures)
            cells.append(safe.to_json())
        else:
            cells.append(cell.to_json())
    kept = ("kernelspec", "language_info")
    return notebook_json(cells, {k: v for k, v in graded.master.metadata.items() if k in kept})
