"""The marking page as one file, which loads nothing from anywhere."""

import base64
import hashlib
import re
from importlib.resources import files

import msgspec
from markupsafe import Markup
from pygments.formatters import HtmlFormatter

from ..cells import Json
from ..publish.markup import CODE_STYLE, TEMPLATES

_STATIC = files(__package__) / "static"
_MODULES = ("state", "live", "offline", "draw", "dialogs", "actions", "keys")  # imported first
_IMPORT = re.compile(r"(?m)^import [^;]*;\n")


def marking_page(assignment: str, packet: Json | None = None) -> str:
    """With a packet it works offline, and otherwise it asks the server."""
    # A page in a file cannot import other files, so the modules are joined into one.
    script = "\n".join(_IMPORT.sub("", _read(f"{name}.js")) for name in _MODULES)
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return TEMPLATES.from_string(_read("page.html")).render(
        assignment=assignment,
        is_live=packet is None,
        packet=Markup(msgspec.json.encode(packet, enc_hook=str).decode().replace("<", "\\u003c")),
        script=Markup(script),
        script_hash=script_hash,
        style=Markup(_read("page.css")),
        light_code=CODE_STYLE,
        dark_code=Markup(
            "\n".join(HtmlFormatter(style="github-dark").get_token_style_defs(".code"))
        ),
    )


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
