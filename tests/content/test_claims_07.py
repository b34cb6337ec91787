"""The figures and facts in unit 7's prose, recomputed from the data."""

import importlib
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import linalg


@pytest.fixture(scope="module")
def text(prose):
    return prose("07-multiple-regression")


def fit(frame, y, *xs):
    return sm.OLS(frame[y], sm.add_constant(frame[list(xs)]).astype(float)).fit()


def slope_within(frame, y, x, groups):
    centred = frame[[x, y]] - frame.groupby(groups)[[x, y]].transform("mean")
    return fit(centred, y, x).params[x]


def test_the_sensor_by_hand(text):
    X, y = np.array([[1, 0], [1, 1], [1, 2]]), np.array([2, 1, 6])
    line = sm.OLS(y, X).fit()
    assert "The line is ${:.0f} + {:.0f}x$".format(*line.params) in text
    assert "the residual is $({:.0f}, {:.0f}, {:.0f})$".format(*line.resid) in text
    for (first, second), total in zip(X.T @ X, X.T @ y, strict=True):
        assert f"${first}b_0 + {second}b_1 = {total}$" in text
    q, r = linalg.qr(X, mode="economic")
    assert np.allclose(r**2, [[3, 3], [0, 2]])
    assert np.allclose((q.T @ y) ** 2, [9**2 / 3, 4**2 / 2])


def test_bill_depth_reverses_within_species(data, text):
    birds = data("penguins")
    birds = birds.assign(**{name: birds.species == name for name in ("Chinstrap", "Gentoo")})
    pooled = fit(birds, "bill_depth_mm", "bill_length_mm").params.bill_length_mm
    split = fit(birds, "bill_depth_mm", "bill_length_mm", "Chinstrap", "Gentoo").params
    within = slope_within(birds, "bill_depth_mm", "bill_length_mm", "species")
    assert f"the {len(birds)} birds" in text
    assert f"{-pooled:.3f} mm less depth" in text
    assert f"{split.bill_length_mm:.2f} mm **more** depth" in text
    assert f"{-split.Gentoo:.2f} mm shallower" in text
    assert f"The same {within:.2f}" in text


def test_counts_as_weights_restore_the_slope(data, text):
    birds = data("penguins")
    groups = birds.groupby("flipper_length_mm").body_mass_g.agg(["mean", "size"]).reset_index()
    full = fit(birds, "body_mass_g", "flipper_length_mm").params.flipper_length_mm
    plain = fit(groups, "mean", "flipper_length_mm")
    weighted = sm.WLS(groups["mean"], plain.model.exog, groups["size"]).fit()
    assert weighted.params.iloc[1] == pytest.approx(full)
    assert f"{plain.params.iloc[1]:.2f} grams per millimetre against {full:.2f}" in text
    assert f"{len(groups)} average masses" in text
    assert f"from {groups['size'].min()} to {groups['size'].max()}" in text


def test_inflation_with_two_predictors(text):
    factor = linalg.inv([[1, 0.99], [0.99, 1]])[0, 0]
    assert f"about {factor:.0f}, so the SD is about {factor**0.5:.0f} times" in text
    assert f"doubles at $r = {(1 - 1 / 4) ** 0.5:.2f}$" in text


def test_longley_coefficients_move_and_fitted_values_do_not(data, text):
    years = data("longley")
    labels = years.columns.drop("employed")
    full = fit(years, "employed", *labels)
    fewer = fit(years[years.year != 1951], "employed", *labels)
    ratio = fewer.params / full.params
    assert ratio.population < 0 and round(ratio.gnp) == round(ratio.gnp_deflator) == 2
    assert np.abs(fewer.predict(full.model.exog) / full.fittedvalues - 1).max() < 0.01
    assert "no fitted value moves by even 1%" in text
    assert years[["gnp_deflator", "gnp", "population", "year"]].corr().min().min() > 0.97
    assert full.params.gnp < 0 and 1e9 < full.condition_number < 1e10
    factor = 1 / (1 - fit(years, "gnp", *labels.drop("gnp")).rsquared)
    assert f"about {factor:,.0f} (an SD about {factor**0.5:.0f} times" in text


def test_qr_loses_half_as_many_digits(monkeypatch, text):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "notebooks")
    correct_digits = importlib.import_module("figures.multiple_regression").correct_digits
    start, early, late, billion = np.array([correct_digits(10.0**k) for k in (0, 2, 6, 9)])
    assert start == pytest.approx([15, 15], abs=1)
    assert (early - late) / 4 == pytest.approx([2, 1], abs=0.3)
    assert billion[0] < 0.5 and billion[1] >= 6
    assert "QR has 6 or more and the normal equations have none" in text


def test_powers_lose_rank_and_the_normal_equations_square_the_condition(data, text):
    flipper = data("penguins").flipper_length_mm.to_numpy(dtype=float)
    sizes = linalg.svdvals(np.vander(flipper, 5))
    margins = sizes / (sizes[0] * len(flipper) * np.finfo(float).eps)  # lstsq keeps those above 1
    assert margins[3] > 2 and margins[4] < 0.5 and "Only four" in text
    largest, smallest = linalg.svdvals(np.vander([1000, 1001, 1002], 2))
    power = round(np.log10(largest / smallest))
    assert f"About $10^{power}$ has become about $10^{{{2 * power}}}$" in text


def test_missed_classes(data, text):
    students = data("gpa")
    labels = ["classes missed", "prior GPA", "ACT", "homework percent"]
    three, four = (fit(students, "GPA", *labels[:k]).params["classes missed"] for k in (3, 4))
    assert f"{len(students)} students" in text
    assert f"{three:.3f} grade points per class" in text and f"to {four:.3f}, with homework" in text
    assert students["classes missed"].corr(students["prior GPA"]) < -0.4
    assert fit(students, *labels[:3]).resid.min() < -5
    assert np.diag(linalg.inv(students[labels].corr())).max() < 2
    assert "factors are all below 2" in text


def test_body_mass_reverses_within_species(data, text):
    birds, y, x = data("penguins"), "body_mass_g", "bill_depth_mm"
    pooled = fit(birds, y, x).params[x]
    assert f"${pooled:.0f}$ becomes ${slope_within(birds, y, x, 'species'):.0f}$" in text
    assert f"falls to ${slope_within(birds, y, x, ['species', 'sex']):.0f}$" in text
    means = birds.groupby(["sex", "species"])[[x, y]].mean()
    by_species = birds.groupby("species")[[x, y]].mean()
    assert by_species[x].idxmin() == by_species[y].idxmax() == "Gentoo"
    assert (means.loc["male"] > means.loc["female"]).all().all()


def test_weights_tame_the_richest_household(data, text):
    homes = data("engel").sort_values("income_francs")

    def slope(rows, power):
        X = sm.add_constant(rows.income_francs)
        return sm.WLS(rows.food_francs, X, rows.income_francs**power).fit().params.income_francs

    plain, weighted = (slope(homes[:-1], power) - slope(homes, power) for power in (0, -2))
    assert f"{len(homes)} households" in text
    misses = fit(homes, "food_francs", "income_francs").resid.to_numpy()
    assert misses[118:].std() > 2 * misses[:118].std() and "stray much further" in text
    assert f"moves the slope by about {plain:.2f}" in text
    assert round(weighted / plain, 1) == 0.1 and "about a tenth as far" in text
