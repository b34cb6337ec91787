"""Pictures for unit 4: products of deviations, biased noise, and training against test data."""

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import HTML
from matplotlib.patches import Rectangle

from . import BLUE, GREEN, GREY, RED, Array
from .live import live_figure

PLANTED = (2, 3)  # slope first, as np.polyval wants it
NOISE = 3
TESTED = 40  # seedlings in the test data
LABELS = {"xlabel": "Age (weeks)", "ylabel": "Height (cm)"}


def draw_rectangles(weeks: list[float], heights: list[float]) -> None:
    """Each point's two deviations as the sides of a rectangle, labelled with their product."""
    middle = float(np.mean(weeks)), float(np.mean(heights))
    _, ax = plt.subplots()
    ax.axvline(middle[0], color=GREY, linewidth=1)
    ax.axhline(middle[1], color=GREY, linewidth=1)
    for x, y in zip(weeks, heights, strict=True):
        across, up = x - middle[0], y - middle[1]
        colour, hatch = (BLUE, "") if across * up >= 0 else (RED, "///")
        ax.add_patch(Rectangle(middle, across, up, color=colour, alpha=0.25, hatch=hatch))
        label = f"{across:g} × {up:g} = {across * up + 0:g}".replace("-", "−")
        offset = (0 if across else 42, 8 if up > 0 else -15)
        ax.annotate(label, (x, y), offset, textcoords="offset points", ha="center")
    ax.scatter(weeks, heights, color="black", zorder=3)
    ax.margins(0.2, 0.14)
    ax.set(**LABELS)
    plt.show()


def draw_planted_and_fitted(weeks: list[float], heights: list[float]) -> None:
    ends = [min(weeks), max(weeks)]
    _, ax = plt.subplots()
    ax.scatter(weeks, heights, s=6, color=BLUE, alpha=0.35, label="simulated seedlings")
    ax.plot(ends, np.polyval(np.polyfit(weeks, heights, 1), ends), color=RED, label="fitted line")
    ax.plot(ends, np.polyval(PLANTED, ends), "--", color="black", label="planted line")
    ax.set(**LABELS)
    ax.legend(loc="upper left")
    plt.show()


def _seedlings(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    weeks = np.linspace(1, 10, count)
    return weeks, np.polyval(PLANTED, weeks) + rng.uniform(-NOISE, NOISE, count)


def _mean_square(line: Array, weeks: Array, heights: Array) -> float:
    return float(np.square(np.polyval(line, weeks) - heights).mean())


def draw_trial(count: int, seed: int) -> None:
    """A line fitted to `count` seedlings, shown over them and over fresh ones."""
    rng = np.random.default_rng(seed)
    training, test = _seedlings(count, rng), _seedlings(TESTED, rng)
    line, ends = np.polyfit(*training, 1), [1, 10]
    _, axes = plt.subplots(1, 2, figsize=(8.4, 3.7), sharey=True, layout="constrained")
    panels = [("Training", training, BLUE, "o"), ("Test", test, GREEN, "^")]
    for ax, (name, points, colour, marker) in zip(axes, panels, strict=True):
        ax.scatter(*points, color=colour, marker=marker, zorder=3)
        ax.plot(ends, np.polyval(line, ends), color=RED, label="fitted to the training data")
        ax.plot(ends, np.polyval(PLANTED, ends), "--", color="black", linewidth=1, label="planted")
        ax.set_title(f"{name} data: RMSE {_mean_square(line, *points) ** 0.5:.2f} cm")
        ax.set(xlabel=LABELS["xlabel"], ylim=(0, 30))
    axes[0].set_ylabel(LABELS["ylabel"])
    axes[0].legend(loc="upper left")
    plt.show()


def explore_trial(count: int, seed: int) -> HTML:
    generators = map(np.random.default_rng, range(1, 31))
    noise = np.array([rng.uniform(-NOISE, NOISE, 60 + TESTED) for rng in generators])
    return live_figure(
        "trial.js",
        "A fitted line among its training points, and the same line among fresh test points.",
        count=count,
        seed=seed,
        planted=PLANTED,
        noise=noise.round(3),
        tested=TESTED,
    )


def draw_many_trials(trials: int) -> None:
    """Training and test RMSE, each pooled over many trials, against the training set's size."""
    rng = np.random.default_rng(4)
    counts = [2, 3, 4, 6, 10, 15, 20, 30, 50]
    scores = np.empty((len(counts), trials, 2))
    for row, count in zip(scores, counts, strict=True):
        for pair in row:
            training, test = _seedlings(count, rng), _seedlings(TESTED, rng)
            line = np.polyfit(*training, 1)
            pair[:] = _mean_square(line, *training), _mean_square(line, *test)
    on_training, on_test = np.sqrt(scores.mean(axis=1)).T
    _, ax = plt.subplots()
    ax.plot(counts, on_test, "^-", color=GREEN, label="fitted line, on test data")
    ax.axhline(NOISE / np.sqrt(3), linestyle="--", color="black", linewidth=1, label="planted line")
    ax.plot(counts, on_training, "o-", color=BLUE, label="fitted line, on its training data")
    ax.set(xlabel="Number of training points", ylabel=f"RMSE over {trials} trials (cm)")
    ax.legend(loc="lower right")
    plt.show()
