"""A pytest plugin that writes down each cell that fails under nbval, for `check` to read."""

import json
import os
import re
from collections.abc import Generator
from typing import Any

import pytest

from ..quick_imports import skip_unused_parser

skip_unused_parser()  # this plugin is loaded before nbval


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: Any) -> None:
    """nbval keeps no history, and tests may read `In` and `_`, as they can in Jupyter."""
    client = item.parent.kernel.kc
    execute = type(client).execute
    client.execute = lambda code, **options: execute(
        client, code, **options | {"store_history": True}
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Generator[None, Any, Any]:
    report = yield
    if call.when == "teardown" or report.skipped:
        return report
    outputs = item.test_outputs or []
    errors = [(out["ename"], out["evalue"]) for out in outputs if out["output_type"] == "error"]
    # IPython only prints this error, so nbval lets an unknown magic pass.
    printed = "".join(out["text"] for out in outputs if out.get("name") == "stderr")
    misuse = re.findall(r"(?m)^(UsageError): (.*)", printed)
    if misuse and not item.options["check_exception"]:
        _write(item, *misuse[0])
    elif call.when == "call" and item.options["check_exception"] and not (errors or misuse):
        _write(item, "", "")
    elif report.failed and item.parent.timed_out:
        _write(item, "CellTimeoutError", "The cell ran for too long.")
    elif report.failed and errors and not item.options["check_exception"]:
        _write(item, *errors[0])
    elif report.failed:
        detail = getattr(call.excinfo.value, "inner_traceback", None) or ""
        _write(item, "" if detail else call.excinfo.typename, detail or str(call.excinfo.value))
    return report


def _write(item: Any, name: str, message: str) -> None:
    """With no name, the cell's output differs; with no message either, it was meant to fail."""
    index = next(i for i, cell in enumerate(item.parent.nb.cells) if cell is item.cell)
    with open(os.environ["AUTOGRADER_NBVAL_REPORT"], "a", encoding="utf-8") as file:
        print(json.dumps([index, name, message]), file=file)
