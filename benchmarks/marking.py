"""Counts the keys and the waiting for each written answer, in our page and in the formgrader.

    python -m benchmarks.marking [--students N] [--keep FOLDER]

A script presses the keys in Chromium, so no time for reading is counted. The first class is the
demo's. In the second, every answer and every plot differs, and every notebook is really run.
"""

import argparse
import itertools
import json
import os
import random
import re
import secrets
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nbgrader.api import Gradebook
from playwright.sync_api import Page, sync_playwright

from autograder.cells import Cell

from . import workload
from .measure import ENVIRONMENT, heading, row, timed

_OURS, _THEIRS = 200, 15  # the most answers that are timed in each
_PAUSE_MS = 300  # far less than anyone takes to read an answer
_WORDS = (
    "the line fits because residuals slope noise range narrow falls rises spread points mean "
    "error square large small outlier pattern curve sample chance correlation plot shows"
)
_PROMPT = """### Question 9. Why this line?

Use your plot to say why $y = 2.5x - 50$ fits.

=== BEGIN MARK SCHEME ===
- 1 point: the slope
- 1 point: the residuals
- 1 point: the noise
=== END MARK SCHEME ==="""
# From the key going down, to the frame after the next answer's pictures are ready.
_STOPWATCH = """() => {
  window.waits = [];
  addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    new MutationObserver(async (_, observer) => {
      observer.disconnect();
      await Promise.all([...document.querySelectorAll("#work img")].map((each) => each.decode()));
      await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
      waits.push(performance.now() - event.timeStamp);
    }).observe(document.getElementById("answer"), { childList: true });
  }, { capture: true });
}"""

# The formgrader's keys wait for MathJax, from the network. This one is done at once, in its favour.
_NO_MATHJAX = """window.MathJax = {
  Hub: { Startup: { signal: { Interest: (listener) => setTimeout(() => listener("End")) } } },
}"""


def large_class(root: Path, students: int) -> None:
    def labels(name: str, **flags: object) -> dict[str, object]:
        unset = {"grade": False, "solution": False, "locked": False}
        return {"grade_id": name, "schema_version": 3, **unset, **flags}

    workload.write_course(root, students, plots=True)
    chance = random.Random(0)
    prompt = Cell("markdown", _PROMPT, "prompt", labels("prompt", task=True, locked=True, points=0))
    for path in sorted(root.rglob("*.ipynb")):
        text = " ".join(chance.choices(_WORDS.split(), k=70))
        answer = Cell("markdown", text, "why", labels("why", grade=True, solution=True, points=3))
        notebook = json.loads(path.read_bytes())
        notebook["cells"] += [prompt.to_json(), answer.to_json()]
        path.write_text(json.dumps(notebook))
    timed(root, ["autograder", "grade", workload.NAME])


@contextmanager
def serving(root: Path, *arguments: str, token: str = "") -> Iterator[str]:
    with tempfile.NamedTemporaryFile() as log:
        environment = ENVIRONMENT | {"JUPYTER_TOKEN": token}
        command = ["autograder", *arguments, "--no-browser"]
        server = subprocess.Popen(command, cwd=root, env=environment, stdout=log, stderr=log)
        try:
            address = re.compile(r"http://127\.0\.0\.1:[1-9]\S*(?=\n)")
            while not (found := address.search(said := Path(log.name).read_text())):
                if server.poll() is not None:
                    raise SystemExit(said)
                time.sleep(0.05)
            yield found[0]
        finally:
            server.terminate()
            server.wait()


def unmark(root: Path, name: str) -> list[tuple[str, str]]:
    """Returns the page and the box in the formgrader of each answer that now waits."""
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        notebooks = gradebook.notebook_submissions(name, name)
        grades = [g for notebook in notebooks for g in notebook.grades]
        for grade in grades:
            grade.manual_score, grade.needs_manual_grade = None, grade.auto_score is None
        gradebook.db.commit()
        return sorted((g.notebook_id, g.name) for g in grades if g.needs_manual_grade)


def marked(root: Path, name: str) -> int:
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        notebooks = gradebook.notebook_submissions(name, name)
        return sum(grade.manual_score is not None for each in notebooks for grade in each.grades)


def in_our_page(page: Page, root: Path, name: str) -> tuple[int, list[float], float]:
    """The keys, each wait in milliseconds, and the seconds from the command to the first answer."""
    start, keys = time.perf_counter(), 0
    with serving(root, "mark", name) as address:
        page.goto(address)
        page.wait_for_selector("#answer .own")
        opening = time.perf_counter() - start
        page.evaluate(_STOPWATCH)
        for ticks in itertools.islice(itertools.cycle(["a", "12", "1", "0"]), _OURS):
            page.wait_for_timeout(_PAUSE_MS)
            page.wait_for_selector("body:not(.is-loading)")
            for key in (*ticks, "Enter"):
                page.keyboard.press(key)
            keys += len(ticks) + 1
            if page.inner_text("#message") or page.inner_text("#prompt").startswith("No mark"):
                break
        page.wait_for_selector("#saved:text-is('Saved')")
        page.wait_for_timeout(_PAUSE_MS)
        return keys, page.evaluate("waits"), opening


def in_the_formgrader(
    page: Page, root: Path, first: str, box: str
) -> tuple[int, list[float], float]:
    """At its best: a digit, and then Ctrl+. for the same box of the next student."""
    start, token, waits = time.perf_counter(), secrets.token_hex(), []
    with serving(root, "lab", "--ip=127.0.0.1", "--port=0", token=token) as address:
        site = address.partition("/lab")[0]
        page.add_init_script(_NO_MATHJAX)
        page.request.get(f"{site}/lab?token={token}")  # for its cookie
        page.goto(f"{site}/formgrader/submissions/{first}/?index=0")
        is_ready = f"input#{box}.needs_manual_grade"
        page.wait_for_selector(is_ready)
        page.click(f"input#{box}")
        opening = time.perf_counter() - start
        for _ in range(_THEIRS):
            page.wait_for_timeout(_PAUSE_MS)
            page.keyboard.press("1")
            page.evaluate("document.body.dataset.isLeft = true")
            pressed = time.perf_counter()
            page.keyboard.press("Control+.")
            page.wait_for_selector("body:not([data-is-left])")
            page.wait_for_selector(f"{is_ready}:focus, input#{box}[placeholder]:focus")
            waits.append(1000 * (time.perf_counter() - pressed))
    return 2 * _THEIRS, waits, opening


def compare(page: Page, root: Path, name: str, label: str) -> None:
    def report(tool: str, keys: int, waits: list[float], opening: float) -> None:
        answers, slow = (
            marked(root, name),
            statistics.quantiles(waits, n=20, method="inclusive")[-1],
        )
        times = (round(each) for each in (statistics.median(waits), slow, max(waits)))
        row(label, tool, answers, keys, keys / answers, *times, opening, os.getloadavg()[0])

    unmark(root, name)
    report("`mark`", *in_our_page(page, root, name))
    first, box = unmark(root, name)[0]
    report("Formgrader", *in_the_formgrader(page, root, first, box))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="Keep the graded classes here, for the next run.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = (options.keep or Path(scratch)).resolve()
        demo, large = folder / "demo", folder / str(options.students)
        if not large.exists():
            large_class(large, options.students)
        if not demo.exists():
            timed(folder, ["autograder", "demo", "demo"])
        program = shutil.which("chromium") or shutil.which("google-chrome")
        # Nothing waits for the network, in either tool.
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        waits = ("Median wait, ms", "95th percentile", "Longest", "To open, s", "Load")
        heading("Class", "Tool", "Answers marked", "Keys", "Keys an answer", *waits)
        compare(page, demo, "01-correlation", "Demo")
        compare(page, large, workload.NAME, f"{options.students:,} students")


if __name__ == "__main__":
    main()
