"""Recompute what unit 3's lesson and assignment say."""

import numpy as np
import pytest
from datascience import minimize
from scipy import optimize, stats


@pytest.fixture(scope="module")
def text(prose):
    return prose("03-least-squares-regression").replace("−", "-")


@pytest.fixture(scope="module")
def yearly(data):
    weekly = data("co2")
    means = weekly.groupby(weekly.year // 1).co2_ppm.mean()
    return means.index.to_numpy(), means.to_numpy()


def test_lawns(text):
    side = np.arange(5)
    fit = stats.linregress(side, side**2)
    assert (fit.slope, fit.intercept) == pytest.approx((4, -2))
    for intercept in (0, -2):
        squares = (side**2 - 4 * side - intercept) ** 2
        assert f"{' + '.join(map(str, squares))} = {squares.sum()}" in text
    assert f"An r of {fit.rvalue:.2f}" in text
    assert f"an area of {fit.intercept:g} m²" in text


def test_tea(text):
    minutes, celsius = [0, 5, 10, 20, 30, 45], [90, 74, 62, 45, 35, 27]
    (extra, share), _ = optimize.curve_fit(lambda t, e, s: 20 + e * s**t, minutes, celsius, [60, 1])
    assert f"began {extra:.0f} degrees above the room, and keeps {share:.0%}" in text


def test_co2_line(text, yearly):
    year, ppm = yearly
    fit = stats.linregress(year, ppm)
    assert f"from {year[0]:.0f} to {year[-1]:.0f}" in text
    assert f"from {ppm[0]:.0f} to {ppm[-1]:.0f} ppm in {np.ptp(year):.0f} years" in text
    assert f"of slope {fit.slope:.3f}" in text
    assert f"climbs {fit.slope * year.std():.2f} ppm" in text
    assert f"rises by about {0.1 * year.mean():.0f} ppm" in text
    assert f"from {year.mean():.0f}, the middle" in text


def test_minimize_fails_on_years_until_they_are_standardised(text, yearly):
    year, ppm = yearly

    def search(x, **options):
        return minimize(lambda m, k: sum((ppm - (m * x + k)) ** 2), **options)[0]

    assert f"`minimize` says {search(year):.2f}" in text
    assert f"an r of {stats.pearsonr(year, ppm - search(year) * year).statistic:.2f}" in text
    assert f"Now the slope is {search(year, start=[0, -5000]):.1f}" in text
    truth = stats.linregress(year, ppm).slope
    assert abs(search(year, tol=1e-12) - truth) > 0.1
    assert search(stats.zscore(year), tol=1e-12) / year.std() == pytest.approx(truth)


def test_smooth_rescues_the_line_but_the_quadratic_needs_standard_units(text, yearly):
    year, ppm = yearly
    z = stats.zscore(year)

    def search(x, degree, **options):
        def score(*coefficients):
            return sum((ppm - np.polyval(coefficients, x)) ** 2)

        found = minimize(score, start=[0] * (degree + 1), **options)
        return found, score(*found)

    slope = stats.linregress(year, ppm).slope
    assert search(year, 1, smooth=True)[0][0] == pytest.approx(slope, abs=0.005)
    assert search(z, 1, smooth=True)[0] == pytest.approx(search(z, 1, tol=1e-12)[0], abs=1e-4)
    least = np.linalg.lstsq(np.vander(z, 3), ppm)[1].item()
    stuck = search(year, 2, smooth=True)[1]
    assert f"About {round(stuck, -2):.0f}, where {least:.0f} was possible" in text
    for options in ({"smooth": True}, {"tol": 1e-12}):
        assert search(z, 2, **options)[1] == pytest.approx(least)


def test_worked_change_of_units(text):
    curve = np.poly1d([4, 6, 1])(np.poly1d([1, -3]) / 2)
    assert f"`to_original_units(4, 6, 1, 3, 2)` is `{tuple(map(int, curve.coeffs))}`" in text
    assert f"both ends give {curve(5):g}" in text


def test_planted_parabola_is_found_by_rmse_and_missed_by_mse(text):
    x = np.arange(10, 20, 0.3)

    def mse(a, b, c):
        return np.mean((-2 * x**2 + 7 * x - 3 - (a * x**2 + b * x + c)) ** 2)

    assert f"the same {len(x)} points" in text
    assert minimize(lambda a, b, c: np.sqrt(mse(a, b, c))) == pytest.approx([-2, 7, -3], abs=1e-3)
    assert minimize(mse)[2] > 0
    assert minimize(mse, smooth=True) == pytest.approx([-2, 7, -3], abs=0.05)
    assert "`smooth=True` would rescue the MSE search here" in text
    assert "does not even get the sign of $c$ right" in text


def test_predictors_of_classes_missed(text, data):
    students = data("gpa")
    r = students.drop(columns="GPA").corr()["classes missed"].drop("classes missed")
    assert f"{len(students)} students" in text
    assert f"`{r.idxmax()}` has the largest r, {r.max():+.2f}" in text
    assert f"`{r.abs().idxmax()}` has the smallest r, {r.min():+.2f}" in text


def test_gpa_mark_scheme(text, data):
    students = data("gpa")
    label = students.corr().GPA.drop("GPA").abs().idxmax()
    fit = stats.linregress(students[label], students.GPA)
    misses = students.GPA - fit.slope * students[label] - fit.intercept
    assert f"({label}, r = {fit.rvalue:.3f})" in text
    assert f"({fit.slope:.2f} GPA points for each point" in text
    assert text.count(f"{np.std(misses):.2f} points, against {np.std(students.GPA):.2f}") == 2
