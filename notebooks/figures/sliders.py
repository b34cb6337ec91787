"""Things to play with."""

import io
from collections.abc import Callable

import ipywidgets
import matplotlib.pyplot as plt
from matplotlib.figure import Figure


def with_sliders(draw: Callable[..., Figure], *sliders: ipywidgets.FloatSlider) -> ipywidgets.VBox:
    """Sliders above a picture, which `draw` remakes from their values whenever one moves."""
    image = ipywidgets.Image(format="png", layout={"align_self": "flex-start"})

    def redraw(_change: object = None) -> None:
        figure, png = draw(*(slider.value for slider in sliders)), io.BytesIO()
        figure.savefig(png, format="png")
        plt.close(figure)
        image.value = png.getvalue()

    for slider in sliders:
        slider.continuous_update = False
        slider.observe(redraw, names="value")
    redraw()
    return _Controls([*sliders, image])


class _Controls(ipywidgets.VBox):  # type: ignore[misc]
    def __repr__(self) -> str:
        return "Run this notebook to use the sliders."  # shown where widgets cannot be
