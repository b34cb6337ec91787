"""Pictures for unit 7: projection, groups, weights, collinearity and lost digits."""

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import HTML
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from . import BLUE, GREEN, GREY, RED
from .live import live_figure

Vector = NDArray[np.float64]


def draw_two_views(x: Vector, y: Vector) -> None:
    """Three readings as points near a line, and as one arrow above a plane."""
    fitted = np.polyval(np.polyfit(x, y, 1), x)
    _, (rows, columns) = plt.subplots(
        1, 2, figsize=(9.5, 3.8), width_ratios=[2, 3], layout="constrained"
    )
    rows.plot(x, fitted, color=GREEN, label="fitted")
    rows.vlines(x, fitted, y, color=RED, label="residuals")
    rows.plot(x, y, "o", color=BLUE, markersize=8, label="readings")
    rows.set(xlabel="Time (s)", ylabel="Reading (volts)", xticks=x, title="One point for each row")
    rows.legend()

    # Measure each arrow along, across and above the plane, then view it at a slant.
    along, across, above = np.ones(3), x - x.mean(), y - fitted
    basis = np.array([v / np.linalg.norm(v) for v in (along, across, above)])
    slant = np.array([[1, 0.45, 0], [0, 0.5, 1]])
    plane = np.array([[-0.7, -1.2, 0], [7, -1.2, 0], [7, 4, 0], [-0.7, 4, 0]]) @ slant.T
    columns.fill(*plane.T, color="0.93")
    tip, foot, ones, times = (slant @ basis @ v for v in (y, fitted, along, x))
    origin = np.zeros(2)
    for start, end, colour in [
        (origin, ones, GREY),
        (origin, times, GREY),
        (origin, foot, GREEN),
        (origin, tip, BLUE),
        (foot, tip, RED),
    ]:
        _arrow(columns, start, end, colour)
    corner = foot + np.array([[-0.33, -0.07], [-0.33, 0.23], [0, 0.3]])
    columns.plot(*corner.T, color="black", linewidth=1)
    for place, words in [
        (ones + [0.1, -0.15], "ones"),
        (times + [0.05, 0.05], "x"),
        (foot + [-0.3, -0.4], "fitted"),
        (tip + [-0.1, 0.15], "y"),
        ((tip + foot) / 2 + [0.15, 0.2], "residual"),
        (np.array([2.6, -0.45]), "every mix of ones and x"),
    ]:
        columns.text(place[0], place[1], words)
    columns.set(aspect="equal", ylim=(-0.8, 4.4), title="One arrow for each column")
    columns.set_axis_off()
    plt.show()


def _arrow(ax: Axes, start: Vector, end: Vector, colour: str) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", (end[0], end[1]), (start[0], start[1]), arrowprops=style)


def draw_species(
    length: Vector, depth: Vector, species: NDArray[np.str_], coefficients: Vector
) -> None:
    """Parallel lines from (intercept, slope, Chinstrap's shift, Gentoo's shift)."""
    intercept, slope, *shifts = coefficients
    _, ax = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
    looks = zip(np.unique(species), [0, *shifts], [BLUE, RED, GREEN], "o^s", strict=True)
    for name, shift, colour, marker in looks:
        rows = species == name
        ends = np.array([length[rows].min(), length[rows].max()])
        ax.scatter(length[rows], depth[rows], color=colour, marker=marker, alpha=0.5, label=name)
        ax.plot(ends, intercept + shift + slope * ends, color=colour)
    ends = np.array([length.min(), length.max()])
    ax.plot(ends, np.polyval(np.polyfit(length, depth, 1), ends), "k--", label="species ignored")
    ax.set(xlabel="Bill length (mm)", ylabel="Bill depth (mm)")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    plt.show()


def draw_averages(flipper: Vector, mass: Vector, counts: Vector) -> None:
    """Average masses, each with an area in proportion to the birds behind it."""
    _, ax = plt.subplots()
    ax.scatter(flipper, mass, s=12 * counts, alpha=0.6)
    ax.set(xlabel="Flipper length (mm)", ylabel="Average body mass (g)")
    plt.show()


def _columns_and_noise() -> tuple[Vector, Vector, Vector]:
    """Two perpendicular columns in standard units, and 300 columns of noise."""
    rng = np.random.default_rng(7)
    n = 40
    frame = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, 2))])).Q * np.sqrt(n)
    return frame[:, 1], frame[:, 2], rng.normal(size=(n, 300))


def refits(r: float) -> Figure:
    """Refit y = x1 + x2 + noise on 300 draws of noise, with predictors of correlation r."""
    first, other, noise = _columns_and_noise()
    second = r * first + np.sqrt(1 - r**2) * other
    outcomes = (first + second)[:, np.newaxis] + noise
    _, b1, b2 = np.linalg.pinv(np.column_stack([np.ones_like(first), first, second])) @ outcomes

    figure, (data, fits) = plt.subplots(1, 2, figsize=(8.4, 4.6), layout="constrained")
    data.scatter(first, second)
    data.set(xlim=(-3.5, 3.5), ylim=(-3.5, 3.5), aspect="equal", title=f"The predictors: r = {r:g}")
    data.set(xlabel="$x_1$ (standard units)", ylabel="$x_2$ (standard units)")
    fits.scatter(b1, b2, s=10, color=RED, alpha=0.5, label="300 fits")
    fits.plot(1, 1, "k+", markersize=14, markeredgewidth=2, label="the truth")
    fits.set(xlim=(-4, 6), ylim=(-4, 6), aspect="equal")
    fits.set(xlabel="$b_1$ (y per standard unit)", ylabel="$b_2$ (y per standard unit)")
    fits.set_title(f"SD of $b_1$: {b1.std():.2f}     SD of $b_1 + b_2$: {(b1 + b2).std():.2f}")
    fits.legend(loc="upper right")
    return figure


def play_with_correlation() -> HTML:
    first, other, noise = _columns_and_noise()
    return live_figure(
        "collinearity.js",
        "Two predictors, and 300 fits, which spread into a streak as the correlation grows.",
        first=first,
        other=other,
        along=first @ noise / len(first),
        across=other @ noise / len(first),
    )


def correct_digits(offset: float) -> tuple[float, float]:
    """Median correct digits of a slope by (normal equations, QR), with `offset` added to x."""
    rng = np.random.default_rng(7)
    found, truths = [], []
    for _ in range(101):
        x = offset + rng.uniform(0, 3, size=10)
        y = 2 * (x - offset) + rng.normal(scale=0.1, size=10)
        truths.append(np.polyfit(x - offset, y, 1)[0])
        q, r = np.linalg.qr(np.vander(x, 2, increasing=True))
        # Cramer's rule, since np.linalg.solve raises once rounding makes the equations singular.
        determinant = 10 * np.sum(x * x) - x.sum() ** 2
        by_sums = (10 * np.sum(x * y) - x.sum() * y.sum()) / determinant if determinant else 0
        found.append([by_sums, q[:, 1] @ y / r[1, 1]])
    errors = np.abs(np.transpose(found) / truths - 1)
    normal, by_qr = np.median(-np.log10(np.clip(errors, 1e-16, 1)), axis=1)
    return float(normal), float(by_qr)


def draw_lost_digits() -> None:
    offsets = 10.0 ** np.arange(11)
    normal, by_qr = np.transpose([correct_digits(offset) for offset in offsets])
    _, ax = plt.subplots()
    ax.semilogx(offsets, by_qr, "o-", label="QR")
    ax.semilogx(offsets, normal, "s--", label="normal equations")
    ax.set(xlabel="Clock's reading at the start (s)", ylabel="Correct digits in the slope")
    ax.set_ylim(-0.5, 16.5)
    ax.legend()
    plt.show()
