"""A fast, fair grader for any nbgrader course."""
