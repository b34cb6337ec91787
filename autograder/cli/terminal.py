"""Talking to the instructor. Students choose file names, so nothing here is read as markup."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(*lines: str) -> None:
    for line in lines or ("",):
        print(printable(line), flush=True)


def progress(items: Iterable[Item], total: int, label: str) -> Iterable[Item]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn(printable(label).replace("{", "{{").replace("}", "}}"), markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
    )
    console = Console(file=sys.stderr)
    with bars.Progress(*columns, console=console, disable=not total, refresh_per_second=4) as bar:
        yield from bar.track(items, total)
