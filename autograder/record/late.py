"""Late penalties, by the course's own nbgrader plugin."""

from nbgrader.api import Gradebook
from nbgrader.preprocessors import AssignLatePenalties

from ..course.folder import QUIET_LOG, Course


def apply_late_penalties(
    course: Course, gradebook: Gradebook, assignment: str, students: set[str]
) -> None:
    """Worked out afresh each time, since marks, due dates and extensions change after grading."""
    policy = AssignLatePenalties(config=course.config, log=QUIET_LOG)
    policy.init_plugin()
    row = gradebook.find_assignment(assignment)
    for submission in row.submissions if row.duedate else ():
        if submission.student_id not in students:
            continue
        late = submission.total_seconds_late
        for notebook in submission.notebooks:
            penalty = None
            if late > 0:
                plugin = policy.plugin_inst
                penalty = plugin.late_submission_penalty(
                    submission.student_id, notebook.score, late
                )
            notebook.late_submission_penalty = penalty and min(max(penalty, 0), notebook.score)
    gradebook.db.commit()
