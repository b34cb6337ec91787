"""Keeps a student's text as text. The formgrader puts notebooks into its page unescaped."""

import base64
import re
from typing import Any

import nh3

from .cells import Json

PICTURES = ("image/png", "image/jpeg", "image/gif")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
_TABLE_ATTRIBUTES = {"td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}}
_CLEANER = nh3.Cleaner(tags=nh3.ALLOWED_TAGS - {"img", "area", "map"}, attributes=_TABLE_ATTRIBUTES)

_CODE_OR_MATHS = re.compile(r"(```.{0,5000}?```|`[^`\n]{1,500}`|\$\$?[^$]{1,500}\$)", re.DOTALL)
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")
_OWN_PICTURE = r"(?:attachment:)?\w[\w ./-]{0,200}\.(?:png|jpe?g|gif)\)"
_LINK = re.compile(rf"\]\((?!{_OWN_PICTURE})|\]:(?=\s*\S{{0,200}}[:&/\\.%])", re.IGNORECASE)
_MATHJAX_HTML = re.compile(r"\\(?=href|url|require|style|class|cssId|unicode|mmlToken|bbox)")


def safe_markdown(text: str, with_links: bool = False) -> str:
    """No tag, and no link or picture from outside the notebook, can come of the result."""
    parts = _CODE_OR_MATHS.split(text)
    # An entity would show in code and maths, so a space goes there. Either defuses a tag,
    # so it does not matter if a renderer draws the boundaries elsewhere.
    text = "".join(_TAG_START.sub("< " if i % 2 else "&lt;", p) for i, p in enumerate(parts))
    if not with_links:  # which are for a marker's comments, and are cleaned as they are shown
        text = _LINK.sub(lambda match: f"] {match[0][1]}", text)
    return _MATHJAX_HTML.sub(r"\\ ", text)


def safe_attachments(attachments: Json) -> Json:
    return {name: kept for name, data in attachments.items() if (kept := _pictures(data))}


def safe_output(output: Json, count: int) -> Json:
    kind = output["output_type"]
    if kind == "stream":
        name = "stderr" if output["name"] == "stderr" else "stdout"
        return {"output_type": kind, "name": name, "text": str(output["text"])}
    if kind == "error":
        return output | {"ename": str(output["ename"]), "evalue": str(output["evalue"])}
    given = {name: value for name, value in output["data"].items() if isinstance(value, str)}
    data = _pictures(given) | {"text/plain": given.get("text/plain", "")}
    if "image/svg+xml" in given:  # scripts do not run in an SVG that is shown as a picture
        encoded = base64.b64encode(given["image/svg+xml"].encode(errors="replace")).decode()
        data["text/html"] = f'<img src="data:image/svg+xml;base64,{encoded}">'
    elif html := _CLEANER.clean(given.get("text/html", "").encode(errors="replace").decode()):
        data["text/html"] = html
    for name in {"text/markdown", "text/latex"} & set(given):
        data[name] = safe_markdown(given[name])
    numbered = {"execution_count": count} if kind == "execute_result" else {}
    return {"output_type": kind, "data": data, "metadata": {}, **numbered}


def _pictures(data: Any) -> Json:
    pictures = {}
    for name in PICTURES if isinstance(data, dict) else ():
        value = data.get(name, "")
        text = "".join(map(str, value)) if isinstance(value, list) else str(value)
        if text and _BASE64.fullmatch(text):
            pictures[name] = text
    return pictures
