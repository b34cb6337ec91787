"""The last stage, which people read: feedback, the class report and grade files."""
