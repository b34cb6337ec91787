"""Marking by people: the page that `autograder mark` serves, and its offline copies."""
