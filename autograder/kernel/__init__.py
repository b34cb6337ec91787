"""Running a restored notebook in a fresh, confined kernel."""
