"""The students' code alone: each notebook run by `exec` in a fork, two at a time. Unix only."""

import io
import json
import multiprocessing
import sys
import time
from contextlib import suppress
from pathlib import Path


def run_notebook(path: Path) -> None:
    from matplotlib import pyplot

    names: dict[str, object] = {}
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            with suppress(AssertionError):
                exec("".join(cell["source"]).replace("%matplotlib inline", ""), names)
            for number in pyplot.get_fignums():
                pyplot.figure(number).savefig(io.BytesIO(), bbox_inches="tight")
            pyplot.close("all")


if __name__ == "__main__":
    paths = sorted(Path().glob("submitted/*/*/*.ipynb"))
    run_notebook(paths[0])
    start = time.perf_counter()
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        pool.map(run_notebook, paths, chunksize=1)
    Path(sys.argv[1]).write_text(str(time.perf_counter() - start))
