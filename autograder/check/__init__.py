"""Proves a course sound by running it: lessons, solutions, known answers and mutants."""
