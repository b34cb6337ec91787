"""Drawing code for the lessons, one module a unit, kept here so that lessons stay readable."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

BLUE, RED, GREEN, ORANGE, PURPLE, SKY = (f"C{i}" for i in range(6))
GREY = "0.45"


def use_course_style() -> None:
    plt.style.use(Path(__file__).with_name("course.mplstyle"))
