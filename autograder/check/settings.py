"""Settings for `check`, given in nbgrader_config.py as `c.AutograderCheck.NAME = ...`."""

from traitlets import Bool, Unicode
from traitlets.config import Configurable


class AutograderCheck(Configurable):
    lessons = Unicode("notebooks", help="The folder of lessons, if there is one.").tag(config=True)
    independent_questions = Bool(
        False, help="A known wrong answer must cost no question but its own."
    ).tag(config=True)
