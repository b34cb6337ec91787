"""The same grading, packed to run inside Gradescope."""

from ..quick_imports import skip_unused_parser

skip_unused_parser()  # `run` is a program of its own
