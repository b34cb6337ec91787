"""Pictures for unit 2: residuals, their squares, and the error surface."""

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import HTML
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from . import BLUE, GREY, ORANGE, RED, Array
from .live import live_figure

Line = tuple[float, float]  # slope, intercept

MARKS_PER_HOUR = 6  # this many marks take as much room as one hour, so that squares look square


def _students(ax: Axes, hours: Array, marks: Array, line: Line) -> Array:
    """Draw the dots, the line and the misses, and return the line's height at each dot."""
    heights = np.asarray(np.polyval(line, hours), dtype=float)
    ax.plot([-1, 9], np.polyval(line, [-1, 9]), color="black", linewidth=1.5)
    ax.vlines(hours, heights, marks, color=RED)
    ax.scatter(hours, marks, s=40, color=BLUE, zorder=3)
    ax.set(xlim=(-1, 9), ylim=(30, 90), aspect=1 / MARKS_PER_HOUR)
    ax.set(xlabel="Revision (hours)", ylabel="Mark (out of 100)")
    return heights


def _squares(ax: Axes, hours: Array, marks: Array, line: Line) -> float:
    """Draw a square on each miss, and return their mean area."""
    sides = _students(ax, hours, marks, line) - marks
    for x, y, side in zip(hours, marks, sides, strict=True):
        ax.add_patch(Rectangle((x, y), side / MARKS_PER_HOUR, side, color=ORANGE, alpha=0.45))
    return float(sides @ sides / len(sides))


def draw_residuals(hours: Array, marks: Array, lines: dict[str, Line]) -> None:
    _, axes = plt.subplots(1, len(lines), figsize=(7.6, 3.9), layout="constrained")
    for ax, (name, line) in zip(axes, lines.items(), strict=True):
        for x, y, height in zip(hours, marks, _students(ax, hours, marks, line), strict=True):
            label, shift = (f"{y - height:+g}" if y != height else "0"), 11 if y >= height else -13
            ax.annotate(
                label, (x, y), (0, shift), textcoords="offset points", ha="center", va="center"
            )
        ax.set_title(name)
    plt.show()


def draw_squares(hours: Array, marks: Array, lines: dict[str, Line]) -> None:
    _, axes = plt.subplots(1, len(lines), figsize=(8.7, 3.2), layout="constrained")
    for ax, (name, line) in zip(axes, lines.items(), strict=True):
        ax.set_title(f"{name}: mean area {_squares(ax, hours, marks, line):g}")
        ax.label_outer()
    plt.show()


def move_the_points(hours: Array, marks: Array) -> HTML:
    description = "Dots that you can move. Their least-squares line and its squares follow them."
    return live_figure("points.js", description, hours=hours, marks=marks)


def draw_line_and_surface(hours: Array, marks: Array, slope: float, intercept: float) -> None:
    line = slope, intercept
    _, (left, right) = plt.subplots(1, 2, figsize=(8.4, 4.1), layout="constrained")
    area = _squares(left, hours, marks, line)
    left.set_title(f"mark = {line[0]:g} × hours + {line[1]:g}")
    slopes, intercepts = np.meshgrid(np.linspace(-0.5, 8.5, 120), np.linspace(22, 68, 120))
    sides = slopes[..., None] * hours + intercepts[..., None] - marks
    surface = np.square(sides).mean(axis=-1)
    levels = [30, 40, 70, 150, 400, 900]
    shades = plt.colormaps["Blues"](np.linspace(0.6, 0, len(levels) + 1))
    right.contourf(slopes, intercepts, surface, [0, *levels, surface.max()], colors=shades)
    rings = right.contour(slopes, intercepts, surface, levels, colors=GREY, linewidths=0.7)
    right.clabel(rings, levels[1:], fontsize=8, colors="black")
    right.plot(*line, "o", color=RED, markersize=9, markeredgecolor="white")
    right.set(xlabel="Slope (marks per hour)", ylabel="Intercept (marks)")
    right.set_title(f"Mean squared error {area:.2f}")
    right.grid(visible=False)
    plt.show()


def explore_lines(hours: Array, marks: Array) -> HTML:
    description = "A line that you can move, with its squares, and its point on the error surface."
    return live_figure("surface.js", description, hours=hours, marks=marks)


def draw_cars(speed: Array, distance: Array) -> None:
    line = np.polyfit(speed, distance, 1)
    ends = np.array([speed.min(), speed.max()])
    _, ax = plt.subplots(layout="constrained")
    ax.scatter(speed, distance, s=22, zorder=3)
    ax.plot(ends, np.polyval(line, ends), color="black", label="Least-squares line")
    ax.vlines(speed, np.polyval(line, speed), distance, color=RED, linewidth=1, label="Residuals")
    ax.set(xlabel="Speed (mph)", ylabel="Stopping distance (feet)")
    ax.legend()
    plt.show()
