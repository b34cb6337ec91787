"""One submission, from its files to its marks. Start at `grader.py`."""
