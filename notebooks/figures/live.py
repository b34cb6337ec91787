"""Figures that move. Python hands over the numbers once, and a script in `scripts/` does the rest.

So they need no kernel and no network, and the same output works in Jupyter and on a web page.
"""

import hashlib
import html
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from IPython.display import HTML

_SCRIPTS = Path(__file__).parent / "scripts"
_SHARED = ("fits.js", "plot.js", "handle.js", "figure.js")
# The scripts are joined into one, since a notebook's output cannot import a file.
_MODULE_SYNTAX = re.compile(r"(?m)^import [^;]*;\n|^export ")
_WITHOUT_SCRIPTS = "This figure moves on the course site, and in a notebook once you run its cell."


def live_figure(script: str, description: str, **numbers: Any) -> HTML:
    """`script` defines `build(figure, numbers)`. A screen reader reads out the description."""
    code = "\n".join(_read(name) for name in (*_SHARED, script))
    code = _MODULE_SYNTAX.sub("", code)
    style = json.dumps(_read("figure.css"))
    # A page can define a tag only once, so an edited script needs a new one.
    tag = f"live-{hashlib.sha256((code + style).encode()).hexdigest()[:8]}"
    given = json.dumps(numbers, default=_rounded, separators=(",", ":"))
    return HTML(
        f'<div class="live-figure"><{tag} role="group" aria-label="{html.escape(description)}" '
        f'data-numbers="{html.escape(given)}"><p>{_WITHOUT_SCRIPTS}</p></{tag}>'
        f'<script>(() => {{\n{code}\ndefine("{tag}", {style}, build);\n}})();</script></div>'
    )


def _read(name: str) -> str:
    return (_SCRIPTS / name).read_text(encoding="utf-8")


def _rounded(array: Any) -> Any:
    return np.round(array, 5).tolist()
