"""For processes of our own, before they import nbformat."""

import sys


def skip_unused_parser() -> None:
    """jsonschema spends over a second building it, for a format that notebooks never use."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
