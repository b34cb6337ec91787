"""Storing and reading back results, in nbgrader's gradebook and folders."""
