"""Hands finished pages to Sphinx and its Furo theme, which add the menus, search and dark mode."""

import html
import io
import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from bs4 import Tag
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from ..archives import files_in_folder
from ..release.handout import Files
from .maths_font import maths_font

_STATIC = Path(__file__).with_name("static")
_UNUSED = (
    *(".*", "*.map", "*.png", "objects.inv", "*-stemmer.js"),
    *("basic.css", "debug.css", "skeleton.css"),
)
# GitHub Pages leaves out _static without one of these. An upload by hand can miss the hidden one.
_FOR_GITHUB_PAGES = {".nojekyll": b"", "_config.yml": b"include: [_static]\n"}
_SETTINGS = {
    "html_theme": "furo",
    "html_theme_options": {"top_of_page_buttons": []},
    "html_static_path": [str(_STATIC)],
    "html_css_files": ["course.css"],
    "html_js_files": ["course.js"],
    "html_favicon": str(_STATIC / "icon.svg"),
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_use_index": False,
    "pygments_dark_style": "github-dark",
    "smartquotes": False,
}


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    blocks: list[Tag]


def build_pages(start: Page, units: list[Page], reference: list[Page]) -> Files:
    with TemporaryDirectory(prefix="autograder-") as scratch, docutils_namespace():
        source, built, cache = (Path(scratch, name) for name in ("source", "built", "cache"))
        source.mkdir()
        _write_source(source, start, _menu("Units", units) + _menu("Look up", reference))
        for page in [*units, *reference]:
            _write_source(source, page)
        title = html.escape(start.title)  # the theme takes this for HTML
        settings = _SETTINGS | {"project": title, "html_title": title}
        log = io.StringIO()
        Sphinx(source, None, built, cache, "html", settings, status=None, warning=log).build()
        files = {file.path: file.read() for file in files_in_folder(built, _UNUSED)}
    return files | _FOR_GITHUB_PAGES | {"_static/maths.woff": maths_font()}


def _write_source(folder: Path, page: Page, ending: str = "") -> None:
    """Only the headings become reStructuredText, so that no lesson's words are taken for markup."""
    parts, has_section = [_heading(page.title, "=")], False
    for is_heading, blocks in groupby(page.blocks, _is_heading):
        if is_heading:
            for block in blocks:
                is_subsection = has_section and block.name == "h3"
                parts.append(_heading(block.get_text(), "~" if is_subsection else "-"))
                has_section = True
        else:
            fragment = folder / f"{page.name}.{len(parts)}.html"
            fragment.write_text("\n".join(map(str, blocks)), "utf-8", errors="replace")
            parts.append(f".. raw:: html\n   :file: {fragment.name}\n\n")
    (folder / f"{page.name}.rst").write_text("".join(parts) + ending, "utf-8", errors="replace")


def _is_heading(block: Tag) -> bool:
    return block.name in ("h1", "h2", "h3") and bool(block.get_text().strip())


def _heading(words: str, underline: str) -> str:
    plain = re.sub(r"([^\w\s]|_)", r"\\\1", " ".join(words.split()))
    return f"{plain}\n{underline * (2 * len(plain) + 4)}\n\n"  # some letters are two columns wide


def _menu(caption: str, pages: list[Page]) -> str:
    entries = "".join(f"   /{page.name}\n" for page in pages)
    return f".. toctree::\n   :hidden:\n   :caption: {caption}\n\n{entries}\n" if pages else ""
