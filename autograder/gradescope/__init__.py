"""The same grading, packed to run inside Gradescope."""
