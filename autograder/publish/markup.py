"""Markdown, maths, code and outputs as HTML that is safe and needs no network."""

import base64
import html
import mimetypes
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import nh3
from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbconvert.filters import strip_ansi
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.util import ClassNotFound

from ..cells import Json
from ..sanitize import PICTURES, safe_markdown
from ..words import number

Pictures = Callable[[str], str | None]  # from a picture's address to its data: URL

_IMAGE = re.compile(r'<img ([^>]*?)src="([^"]*)"([^>]*)>')
_MATHML = {
    *("math", "mrow", "mi", "mn", "mo", "ms", "mtext", "mspace", "mfrac", "msqrt", "mroot", "msub"),
    *("msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "mstyle"),
    *("mpadded", "mphantom", "menclose"),
}
_MATHML_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "width"),
    *("linethickness", "columnalign", "minsize", "maxsize", "lspace", "rspace", "movablelimits"),
}
_ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "span": {"data-maths"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_SCHEMES = {"http", "https", "mailto", "attachment", "data"}
_LINK_KEEPER = nh3.Cleaner(attributes=_ATTRIBUTES, url_schemes=_SCHEMES)
_CLEANER = nh3.Cleaner(
    attributes=_ATTRIBUTES,
    url_schemes=_SCHEMES,
    attribute_filter=lambda tag, _, value: (
        None if tag == "a" and not re.match("http|mailto", value) else value
    ),
)
_MATHS_MARK = re.compile(r'<span data-maths="(inline|block)">([^<]*)</span>')
_MATHS_TAG = re.compile(r'<(/?)(\w+)((?: [\w:]+="[^"<>]*")*) ?(/?)>|[<>]')
_FORMATTER = HtmlFormatter(nowrap=True)
_LONGEST_HIGHLIGHTED = 50_000

CODE_STYLE = Markup("\n".join(HtmlFormatter().get_token_style_defs(".code")))
TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["number"] = number


def _mark_maths(latex: str, options: dict[str, Any] | None = None) -> str:
    display = "block" if options is None or options["display_mode"] else "inline"
    return f'<span data-maths="{display}">{html.escape(latex)}</span>'


_MARKDOWN = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, double_inline=True, renderer=_mark_maths)
    .use(amsmath_plugin, renderer=_mark_maths)
)


def markdown(text: str, pictures: Pictures) -> Markup:
    return _with_pictures(_markdown(text), pictures)


def inline_markdown(text: str) -> Markup:
    """A line that someone typed, to go inside a paragraph."""
    page = markdown(safe_markdown(" ".join(text.split()), with_links=True), lambda _: None).strip()
    return Markup(page[3:-4]) if page.startswith("<p>") else Markup.escape(text)


TEMPLATES.filters["inline_markdown"] = inline_markdown


@lru_cache(maxsize=1024)
def _markdown(text: str, cleaner: nh3.Cleaner = _CLEANER) -> str:
    cleaned = cleaner.clean(_MARKDOWN.render(text))
    return _MATHS_MARK.sub(lambda m: _maths(html.unescape(m[2]), m[1]), cleaned)


def linked_markdown(text: str) -> str:
    """With its links and pictures left for the caller to resolve."""
    return _markdown(text, _LINK_KEEPER)


def _maths(latex: str, display: str) -> str:
    try:
        # The converter passes \text{...} through unescaped, so only MathML's own tags are let by.
        return _MATHS_TAG.sub(_only_mathml, convert(latex, display=display))
    except Exception:  # it has an error class for each way in which LaTeX can be wrong
        return f"<code>{html.escape(latex)}</code>"


def _only_mathml(match: re.Match[str]) -> str:
    if match[2] not in _MATHML:
        return html.escape(match[0])
    attributes = re.findall(r' ([\w:]+)="([^"]*)"', match[3])
    kept = "".join(f' {name}="{value}"' for name, value in attributes if name in _MATHML_ATTRIBUTES)
    return f"<{match[1]}{match[2]}{kept}{match[4]}>"


def _with_pictures(page: str, pictures: Pictures) -> Markup:
    def embed(match: re.Match[str]) -> str:
        address = html.unescape(match[2])
        data = address if address.startswith("data:image/") else pictures(unquote(address))
        if not data:
            return f"<em>(picture not included: {html.escape(address[:80])})</em>"
        return f'<img {match[1]}src="{html.escape(data)}"{match[3]}>'

    return Markup(_IMAGE.sub(embed, page))


def data_url(name: str, content: bytes) -> str | None:
    kind = mimetypes.guess_type(name)[0] or ""
    is_picture = kind.startswith("image/")
    return f"data:{kind};base64,{base64.b64encode(content).decode()}" if is_picture else None


def picture_in(data: Json) -> str | None:
    kind = next((k for k in PICTURES if k in data), None)
    return f"data:{kind};base64,{''.join(''.join(data[kind]).split())}" if kind else None


@lru_cache(maxsize=1024)
def code(source: str, language: str) -> Markup:
    if len(source) > _LONGEST_HIGHLIGHTED:
        return Markup.escape(source)
    return Markup(highlight(source, _lexer(language), _FORMATTER))


@lru_cache
def _lexer(language: str) -> Any:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return TextLexer()


def output(content: Json) -> Markup:
    if content["output_type"] == "error":
        text = "\n".join(content["traceback"]) or f"{content['ename']}: {content['evalue']}"
        return _preformatted(text, "error")
    if content["output_type"] == "stream":
        return _preformatted("".join(content["text"]), "output")
    data = content["data"]
    if picture := picture_in(data):
        return Markup('<img src="{}" alt="A picture drawn by the cell above">').format(picture)
    for kind in {"text/markdown", "text/latex"} & set(data):
        return markdown("".join(data[kind]), lambda _: None)
    if "text/html" in data:
        page = _with_pictures(_CLEANER.clean("".join(data["text/html"])), lambda _: None)
        return Markup('<div class="wide">{}</div>').format(page)
    return _preformatted("".join(data.get("text/plain", "")), "output")


def _preformatted(text: str, style: str) -> Markup:
    return Markup('<pre class="{}">{}</pre>').format(style, strip_ansi(text))
