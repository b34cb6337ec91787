"""The autograded notebook, as nbgrader's formgrader expects it."""

import json

from ..cells import Json
from ..grading import GradedNotebook
from .safe import safe_attachments, safe_markdown, safe_output


def notebook_bytes(graded: GradedNotebook) -> bytes:
    cells: list[Json] = []
    count = 0
    for index, placed in enumerate(graded.restored.cells if graded.restored else ()):
        cell = placed.cell
        metadata = {"nbgrader": cell.nbgrader} if cell.nbgrader else {}
        content: Json = {"cell_type": cell.kind, "source": cell.source}
        if cell.kind == "code":
            run = graded.turn and graded.turn.runs.get(index)
            count += bool(run)
            outputs = [safe_output(output, count) for output in run.outputs] if run else []
            content |= {"execution_count": count if run else None, "outputs": outputs}
        elif placed.role == "student":  # a raw cell would go into the page as it stands
            content = {"cell_type": "markdown", "source": safe_markdown(cell.source)}
        if cell.kind != "code" and cell.attachments:
            is_own = placed.role == "student"
            content["attachments"] = (
                safe_attachments(cell.attachments) if is_own else cell.attachments
            )
        cells.append({"id": f"cell-{index}", "metadata": metadata, **content})
    metadata = {
        k: v for k, v in graded.master.metadata.items() if k in ("kernelspec", "language_info")
    }
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}
    return json.dumps(notebook, ensure_ascii=False).encode(errors="replace")
