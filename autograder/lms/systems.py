"""The systems that work can come from. These names are stored in gradebooks."""

CANVAS, MOODLE, BLACKBOARD, BRIGHTSPACE = "Canvas", "Moodle", "Blackboard", "Brightspace"
PLAIN = "plain"  # a folder of notebooks named for their students
