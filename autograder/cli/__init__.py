"""The `autograder` command: one module a subcommand, with all that it says."""

from .main import main

__all__ = ["main"]
