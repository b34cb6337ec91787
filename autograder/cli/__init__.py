"""The `autograder` command: one module a subcommand, with all that it says."""

from .commands import main

__all__ = ["main"]
