"""Watches each cell from inside an IPython kernel, and reports how it ended.

A cold kernel may belong to another environment, so it is sent these files as text. They may
import only the standard library and each other.
"""

MODULES = ("messages", "syntax", "errors", "hidden", "forgery", "frameworks", "laptop", "watcher")
