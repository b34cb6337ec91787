"""The way out to students: building `release/` from `source/`, and refusing what would leak."""
