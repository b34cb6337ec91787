"""One module a command: each joins the stages up and talks to the instructor."""
