"""All that touches nbgrader's tables, and those that we add to them."""
