"""Pictures and experiments for unit 6: how far a fit can be trusted."""

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import HTML

from . import BLUE, GREY, RED, SKY, Array
from .live import live_figure

TRUE_SLOPE = 0.7
TOP_DEGREE = 12
HEIGHT_LABELS = {"xlabel": "Midparent height (inches)", "ylabel": "Daughter's height (inches)"}
DAY_LABELS = {"xlabel": "Time of day (hours)", "ylabel": "Temperature (°C)"}


def _invent_families(n: int, rng: np.random.Generator) -> tuple[Array, Array]:
    parents = rng.normal(69, 1.8, n)
    return parents, 64 + TRUE_SLOPE * (parents - 69) + rng.normal(0, 2, n)


def draw_heights(parents: Array, daughters: Array) -> None:
    span = np.array([parents.min(), parents.max()])
    _, ax = plt.subplots()
    ax.scatter(parents, daughters, s=14, alpha=0.6)
    ax.plot(span, np.polyval(np.polyfit(parents, daughters, 1), span), color=RED)
    ax.set(**HEIGHT_LABELS)
    plt.show()


def draw_many_studies(*sizes: int) -> None:
    """The lines that 50 studies of each size find in a world whose true line we know."""
    rng, span = np.random.default_rng(6), np.array([64, 74])
    _, axes = plt.subplots(1, len(sizes), figsize=(9, 3.6), sharey=True, layout="constrained")
    for ax, n in zip(axes, sizes, strict=True):
        for _ in range(50):
            line = np.polyfit(*_invent_families(n, rng), 1)
            ax.plot(span, np.polyval(line, span), color=BLUE, alpha=0.3, linewidth=1)
        ax.plot(span, 64 + TRUE_SLOPE * (span - 69), "k--", label="The true line")
        ax.set(title=f"50 studies of {n} families", **HEIGHT_LABELS)
        ax.label_outer()
    axes[0].legend()
    plt.show()


def draw_slopes(slopes: Array, low: float, high: float) -> None:
    _, ax = plt.subplots(figsize=(6.4, 3.4))
    ax.hist(slopes, bins=35, color=SKY, edgecolor="white")
    ax.axvline(low, color=RED, linestyle="--", label="Ends of the middle 95%")
    ax.axvline(high, color=RED, linestyle="--")
    ax.set(xlabel="Slope (inches per inch)", ylabel="Number of resamples")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1))
    plt.show()


def run_studies(families: int, copies: int = 1) -> tuple[Array, Array]:
    """The ends of 400 invented studies' 95% intervals, each family entered `copies` times."""
    rng, ends = np.random.default_rng(1979), []
    for _ in range(400):
        x, y = np.tile(_invent_families(families, rng), copies)
        # All of a study's resamples at once: a loop of np.polyfit calls would take too long.
        rows = rng.integers(len(x), size=(500, len(x)))
        across = x[rows]
        across -= across.mean(axis=1, keepdims=True)
        slopes = np.einsum("ij,ij->i", across, y[rows]) / np.einsum("ij,ij->i", across, across)
        ends.append(np.percentile(slopes, [2.5, 97.5]))
    lows, highs = np.transpose(ends)
    return lows, highs


def draw_intervals(lows: Array, highs: Array) -> None:
    study = np.arange(1, len(lows) + 1)
    miss = (lows > TRUE_SLOPE) | (highs < TRUE_SLOPE)
    _, ax = plt.subplots(figsize=(9, 3.4), layout="constrained")
    ax.vlines(study[~miss], lows[~miss], highs[~miss], color=SKY, label="Holds the true slope")
    ax.vlines(study[miss], lows[miss], highs[miss], color=RED, linewidth=4, label="Misses it")
    ax.axhline(TRUE_SLOPE, color="black", linestyle="--", linewidth=1, label="True slope")
    ax.set(xlabel="Study number", ylabel="Slope (inches per inch)")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    plt.show()


def draw_bands(
    parents: Array, daughters: Array, slopes: Array, intercepts: Array, luck: Array
) -> None:
    """The middle 95% of the resampled lines, with and without one daughter's `luck` added."""
    grid = np.linspace(parents.min(), parents.max(), 40)
    heights = np.outer(grid, slopes) + intercepts
    _, ax = plt.subplots(figsize=(7, 4.4), layout="constrained")
    bands = [
        (heights + luck, SKY, 0.3, "One daughter"),
        (heights, RED, 0.6, "The average daughter"),
    ]
    for values, colour, alpha, label in bands:
        low, high = np.percentile(values, [2.5, 97.5], axis=1)
        ax.fill_between(grid, low, high, color=colour, alpha=alpha, linewidth=0, label=label)
    ax.scatter(parents, daughters, s=10, color=BLUE)
    ax.set(**HEIGHT_LABELS)
    ax.legend(loc="upper left")
    plt.show()


def thermometer(readings: int, seed: int) -> tuple[Array, Array]:
    """Invented readings through a day, in time order: a smooth cycle plus noise of SD 1 °C."""
    rng = np.random.default_rng(seed)
    hours = (np.arange(readings) + rng.uniform(size=readings)) * 24 / readings
    return hours, 12 - 5 * np.cos((hours - 3) * np.pi / 12) + rng.normal(0, 1, readings)


def draw_degree(training: tuple[Array, Array], held_out: tuple[Array, Array], degree: int) -> None:
    """One polynomial among the readings, beside the errors of every degree."""
    curves = [np.poly1d(np.polyfit(*training, d)) for d in range(TOP_DEGREE + 1)]
    grid = np.linspace(0, 24, 300)
    _, (fit, score) = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
    fit.scatter(*held_out, s=10, marker="x", linewidths=0.8, color=RED, alpha=0.5, label="Held out")
    fit.plot(grid, curves[degree](grid), color="black")
    fit.scatter(*training, color=BLUE, zorder=3, label="Training")
    fit.set(title=f"Degree {degree}", ylim=(2, 22), **DAY_LABELS)
    fit.legend(loc="lower right", ncols=2, frameon=True, columnspacing=1, handletextpad=0.2)
    sets = [(training, "o-", BLUE, "Training"), (held_out, "x--", RED, "Held out")]
    for (x, y), style, colour, name in sets:
        errors = [np.linalg.norm(y - curve(x)) / np.sqrt(len(x)) for curve in curves]
        score.plot(errors, style, color=colour, label=f"{name}: {errors[degree]:.2f} °C")
    score.axvline(degree, color=GREY, linewidth=1)
    score.set(xlabel="Degree", ylabel="RMSE (°C)", ylim=(0, None))
    score.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    plt.show()


def raise_the_degree(training: tuple[Array, Array], held_out: tuple[Array, Array]) -> HTML:
    return live_figure(
        "degree.js",
        "A polynomial among the readings, beside the training and held-out error of each degree.",
        training=training,
        held_out=held_out,
        top=TOP_DEGREE,
    )


def draw_folds(hours: Array, celsius: Array, degree: int) -> None:
    """Each of three folds held out in turn, with its misses and their total square."""
    grid = np.linspace(0, 24, 200)
    figure, axes = plt.subplots(1, 3, figsize=(9, 3.5), sharey=True, layout="constrained")
    for fold, ax in enumerate(axes):
        out = slice(fold, None, 3)
        x, y = np.delete(hours, out), np.delete(celsius, out)
        curve = np.poly1d(np.polyfit(x, y, degree))
        total = np.sum((celsius[out] - curve(hours[out])) ** 2)
        ax.plot(grid, curve(grid), color="black", linewidth=1)
        ax.vlines(hours[out], curve(hours[out]), celsius[out], color=RED, linewidth=1)
        ax.scatter(x, y, color=BLUE, label="Used in the fit")
        ax.scatter(hours[out], celsius[out], marker="x", color=RED, label="Held out")
        ax.set(title=f"Fold {fold}: squares total {total:.1f}", ylim=(2, 22), **DAY_LABELS)
        ax.label_outer()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    plt.show()
