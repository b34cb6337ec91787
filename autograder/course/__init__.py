"""What a course is: its settings, folders, assignments and lessons."""
