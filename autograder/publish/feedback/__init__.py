"""A student's feedback: as a page, as a notebook, and zipped for an LMS."""
