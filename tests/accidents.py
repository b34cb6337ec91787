"""Things that happen to a notebook in a student's hands and must not change its mark."""

import copy

from courses import code, prose
from nbformat import v4

NOTE = "I will come back to this."


def _like(cell, source=None, kind=None):
    """A new cell with the same metadata, as JupyterLab's copy, split and retype make."""
    make = {"code": v4.new_code_cell, "markdown": v4.new_markdown_cell, "raw": v4.new_raw_cell}
    new = make[kind or cell.cell_type](cell.source if source is None else source)
    new.metadata = copy.deepcopy(cell.metadata)
    return new


def copied(cells, i):
    cells.insert(i + 1, _like(cells[i]))


def split(cells, i, keep_metadata=True):
    head, _, tail = cells[i].source.rpartition("\n")
    if head.strip() and tail.strip():
        cells[i].source = head
        cells.insert(i + 1, _like(cells[i], tail))
        if not keep_metadata:
            cells[i + 1].metadata = {}


def split_by_another_editor(cells, i):
    split(cells, i, keep_metadata=False)


def merged_with_next(cells, i, keep=0):
    pair = cells[i : i + 2]
    merged = pair[min(keep, len(pair) - 1)]
    merged.source = "\n\n".join(cell.source for cell in pair)
    cells[i : i + 2] = [merged]


def merged_into_next(cells, i):
    merged_with_next(cells, i, keep=1)


def moved_to_end(cells, i):
    cells.append(cells.pop(i))


def moved_to_top(cells, i):
    cells.insert(0, cells.pop(i))


def moved_down(cells, i):
    cells.insert(i + 1, cells.pop(i))


def retyped(cells, i):
    cells[i] = _like(cells[i])
    cells[i].metadata = {}


def turned_to_markdown(cells, i):
    cells[i] = _like(cells[i], kind="markdown")


def turned_to_raw(cells, i):
    cells[i] = _like(cells[i], kind="raw")


def tagged(cells, i):
    cells[i].metadata["tags"] = ["skip-execution", "raises-exception"]


def scratch_cell_added(cells, i):
    cells.insert(i, code("print('thinking')\nrough = 1"))


def note_added(cells, i):
    cells.insert(i, prose(NOTE))


def all_stripped(cells, i):
    for index in range(len(cells)):
        retyped(cells, index)


def deleted(cells, i):
    del cells[i]


ON_ANY_CELL = [
    *(copied, split, split_by_another_editor, merged_with_next, merged_into_next, moved_to_end),
    *(moved_to_top, moved_down, retyped, turned_to_markdown, turned_to_raw, tagged),
    *(scratch_cell_added, note_added, all_stripped),
]
