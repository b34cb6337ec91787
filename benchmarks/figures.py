"""Times each live figure of a site, from a movement to the frame that shows it.

Run `python -m benchmarks.figures SITE` on an idle machine that has Chromium.
"""

import shutil
import statistics
from pathlib import Path

import click
from playwright.sync_api import Locator, Page, sync_playwright

from .measure import heading, row

_MOVES = 60
# A task that is queued in a frame's callback runs once that frame has been laid out and painted.
_RECORD = """
window.delays = [];
addEventListener("pointermove", (event) => {
  const start = performance.now();
  const stop = () => delays.push(performance.now() - start);
  if (event.buttons) requestAnimationFrame(() => setTimeout(stop));
});
"""


def _delays(page: Page, grip: Locator) -> list[float]:
    grip.hover()
    page.evaluate("delays.length = 0")
    box = grip.bounding_box()
    assert box
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.down()
    for move in range(_MOVES):
        page.mouse.move(x + 2 * move - _MOVES, y + move - _MOVES / 2)
    page.mouse.up()
    return list(page.evaluate("delays"))


@click.command()
@click.argument("site", type=click.Path(exists=True, path_type=Path))
@click.option("--slower", default=1, help="Slow the processor by this factor, as for a phone.")
def main(site: Path, slower: int) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
        page.add_init_script(_RECORD)
        heading("Page", "Figure", "Median, ms", "Slowest, ms")
        for path in sorted(site.resolve().glob("*.html")):
            page.goto(path.as_uri())
            page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            tools = page.context.new_cdp_session(page)
            tools.send("Emulation.setCPUThrottlingRate", {"rate": slower})
            for number, figure in enumerate(page.locator(".live-figure").all(), 1):
                delays = _delays(page, figure.get_by_role("slider").first)
                row(path.stem, number, statistics.median(delays), max(delays))


if __name__ == "__main__":
    main()
