"""All that touches nbgrader's tables, and the two that we add to them."""
