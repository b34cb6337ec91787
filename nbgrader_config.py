c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "least-squares"
c.CourseDirectory.ignore = [
    ".ipynb_checkpoints",
    "*.pyc",
    "__pycache__",
    "feedback",
    "answers.toml",
]

# `autograder build` copies each of these into the assignments whose code names it.
c.Autograder.shared_files = ["data/*.csv"]

# One slip costs one question, and `autograder check` proves it on every known wrong answer.
c.Autograder.independent_questions = True

# These make plain nbgrader and the formgrader's buttons do what `autograder` does.
c.GenerateAssignment.exporter_class = "autograder.hooks.Release"
c.Autograde.exporter_class = "autograder.hooks.Grading"
c.GenerateFeedback.preprocessors = []
c.GenerateFeedback.exporter_class = "autograder.hooks.Feedback"
c.ExchangeFactory.release_feedback = "autograder.hooks.ReleaseFeedback"
