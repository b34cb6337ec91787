"""The checks in your assignment. Keep this folder beside the notebook; you need not read it.

A check tries your function on some examples, and says whether it is right or where to look.
There are no answers in here.
"""

import sys

from .key import KEY_NAME, Key
from .session import Check


def load(name: str) -> Check | Key:
    """The checks of the notebook called `name`."""
    namespace = sys._getframe(1).f_globals
    if KEY_NAME in namespace:  # the instructor's notebook is being read for its answers
        key: Key = namespace[KEY_NAME]
        return key
    return Check(name, namespace)
