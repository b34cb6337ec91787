import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.check.mutants import mutants


def changed(source, lines=(0,)):
    return {mutant.line for mutant in mutants(source, lines, {"np"})}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("y = a - b", {"y = a + b", "y = b - a"}),
        ("y = a < b", {"y = a <= b", "y = a > b"}),
        ("y += 0.5", {"y -= 0.5", "y += 1.0"}),
        ("y = f(a, b)", {"y = f(b, a)", "y = a"}),
        ("y = np.sqrt(a)", {"y = a"}),
        ("y = np.abs(a).mean()", {"y = np.abs(a)", "y = a.mean()"}),
        ("y = c * abs(a + b)", {"y = c / abs(a + b)", "y = c * (a + b)", "y = c * abs(a - b)"}),
        ("rows.sort()", {"pass"}),
        (
            "é = 'ü' if not a else True",
            {
                "é = 'not ü' if not a else True",
                "é = 'ü' if a else True",
                "é = 'ü' if not a else False",
            },
        ),
        ("y = f(a, a)", {"y = a"}),
        ("y = (", set()),
    ],
)
def test_each_kind_of_small_change_is_made_once(source, expected):
    assert changed(source) == expected


def test_only_the_solution_changes_and_magics_stay():
    (mutant,) = mutants("%time pass\nx = 1\ny = 2  # two", {2}, ())
    assert mutant.source == "%time pass\nx = 1\ny = 3  # two"


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "é", "1", "2.5", "'s'"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["({} - {})", "({} **\n {})", "f({}, {})", "({} < {})", "(-{}).g({})"]),
        inner,
        inner,
    ),
    max_leaves=6,
)


@given(EXPRESSIONS)
def test_every_mutant_is_valid_and_unlike_the_rest(expression):
    source = f"y = {expression} + 1"
    sources = [source, *(mutant.source for mutant in mutants(source, range(99), ()))]
    assert len({ast.dump(ast.parse(text)) for text in sources}) == len(sources) > 2
