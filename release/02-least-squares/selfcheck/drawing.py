"""Catches what a function draws with matplotlib, and reads it into plain data."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .plots import Plot, Series

_NO_STYLE = ("None", "none", "", " ", None)


@contextmanager
def own_figures() -> Iterator[list[Any]]:
    """Gives the figures made inside it, and leaves the notebook's own as they were."""
    figures: list[Any] = []
    if not (plt := sys.modules.get("matplotlib.pyplot")):
        yield figures
        return
    from matplotlib._pylab_helpers import Gcf

    def finish(*_: Any, **__: Any) -> None:
        # As in a notebook, whatever is drawn after plt.show() goes in a new picture.
        figures.extend(manager.canvas.figure for manager in Gcf.get_all_fig_managers())
        Gcf.destroy_all()

    real = {name: vars(plt)[name] for name in ("show", "close", "savefig")}
    theirs = dict(Gcf.figs)
    Gcf.figs.clear()
    vars(plt).update(show=finish, close=finish, savefig=lambda *_, **__: None)
    try:
        yield figures
    finally:
        finish()
        vars(plt).update(real)
        Gcf.figs.update(theirs)


def read_plots(figures: list[Any]) -> list[Plot]:
    return [
        _plot(axes, number)
        for number, figure in enumerate(figures)
        for axes in figure.axes
        if axes.has_data() and axes.get_label() != "<colorbar>"
    ]


def _plot(axes: Any, number: int) -> Plot:
    axes.autoscale_view()  # an endless line is cut to the view
    series = []
    for line in axes.lines:
        points = _in_data(axes, line.get_transform(), line.get_xydata())
        is_joined = line.get_linestyle() not in _NO_STYLE and len(points) > 1
        is_marked = line.get_marker() not in _NO_STYLE
        is_endless = not line.get_transform().contains_branch(axes.transData)
        is_endless |= hasattr(line, "get_slope")
        series.append(Series(points, is_joined, is_marked, _label(axes, line), is_endless))
    for drawn in axes.collections:
        label = _label(axes, drawn)
        if hasattr(drawn, "get_segments"):
            paths = (_in_data(axes, drawn.get_transform(), path) for path in drawn.get_segments())
            series += [Series(path, len(path) > 1, False, label) for path in paths]
        elif type(drawn).__name__ == "PathCollection":
            series.append(Series(np.array(drawn.get_offsets(), float), False, True, label))
    figure = axes.figure
    return Plot(
        [each for each in series if len(each.points) and (each.is_joined or each.is_marked)],
        axes.get_xlabel() or figure.get_supxlabel(),
        axes.get_ylabel() or figure.get_supylabel(),
        (axes.get_xscale(), axes.get_yscale()),
        number,
    )


def _in_data(axes: Any, transform: Any, points: Any) -> Any:
    points = np.array(points, float).reshape(-1, 2)
    return (transform - axes.transData).transform(points)


def _label(axes: Any, drawn: Any) -> str:
    """A reader matches a legend's entry to a series by its look, so we do too."""
    legends = filter(None, [axes.get_legend(), *axes.figure.legends])
    entries = (
        pair for each in legends for pair in zip(each.legend_handles, each.texts, strict=False)
    )
    return " / ".join(text.get_text() for sample, text in entries if _look_alike(sample, drawn))


def _look_alike(sample: Any, drawn: Any) -> bool:
    if hasattr(sample, "get_marker") and hasattr(drawn, "get_marker"):
        styles = {(each.get_linestyle(), each.get_marker()) for each in (sample, drawn)}
        if len(styles) > 1:
            return False
    elif hasattr(sample, "get_offsets") and hasattr(drawn, "get_offsets"):
        markers = {repr(each.get_paths()[:1]) for each in (sample, drawn)}
        if len(markers) > 1:
            return False
    elif getattr(sample, "get_marker", lambda: "o")() in _NO_STYLE and hasattr(drawn, "get_sizes"):
        return False  # a line's entry, beside dots of the same colour
    return bool(_colour(sample) == _colour(drawn))


def _colour(drawn: Any) -> Any:
    from matplotlib.colors import to_rgba_array

    for getter in ("get_color", "get_facecolor", "get_edgecolor"):
        if hasattr(drawn, getter) and len(colours := to_rgba_array(getattr(drawn, getter)())):
            return colours[0, :3].round(3).tolist()
    return None
