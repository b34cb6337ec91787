"""Finding and reading what a student handed in."""
