import numpy as np
import pytest
from scipy.stats import kstest, pareto

from archiver.analysis.graphs.tails import CURVE_POINTS, MISFIT, curve, hill, rejection
from support.command import answered, printed


@pytest.mark.parametrize("exponent", [1.8, 2.1, 2.7, 3.5])
def test_a_continuous_exponent_is_recovered(exponent):
    values = 1e-6 * (1 + np.random.default_rng(1).pareto(exponent - 1, 50_000))
    tail = hill(values)
    assert tail.exponent == pytest.approx(exponent, abs=0.04)
    kept = values[values >= tail.cutoff]
    assert tail.size == len(kept)
    assert tail.distance == pytest.approx(kstest(kept, pareto(tail.exponent - 1, 0, tail.cutoff).cdf)[0])


@pytest.mark.parametrize("exponent", [1.8, 2.1, 2.7, 3.5])
def test_a_discrete_exponent_is_recovered(exponent):
    tail = hill(np.random.default_rng(1).zipf(exponent, 500_000))
    assert tail.exponent == pytest.approx(exponent, rel=0.025)
    assert isinstance(tail.cutoff, int)


@pytest.mark.parametrize("whole", [False, True])
def test_the_cut_off_leaves_out_a_head_that_is_no_power_law(whole):
    random = np.random.default_rng(2)
    values = np.concatenate([random.uniform(0, 50, 80_000), 50 * (1 + random.pareto(1.5, 20_000))])
    tail = hill(values.round().astype(int) if whole else values)
    assert 45 <= tail.cutoff <= 150
    assert tail.exponent == pytest.approx(2.5, abs=0.05)


@pytest.mark.parametrize(
    "values", [[], [0] * 99, [7] * 99, [1, 2] * 99, range(1, 20), 1 + np.arange(99) * 1e-15]
)
def test_too_little_to_fit_has_no_tail(values):
    assert hill(values) is None


def test_the_curve_is_thinned_but_exact_and_keeps_its_ends():
    values = 1 + np.random.default_rng(3).pareto(1, 10_000)
    points = curve(values)
    assert CURVE_POINTS / 2 < len(points) <= CURVE_POINTS
    assert all(count == (values >= value).sum() for value, count in points)
    assert (points[0][0], points[-1][0]) == (values.min(), values.max())


@pytest.mark.parametrize(
    ("draw", "arguments", "is_power_law"),
    [
        ("zipf", [2.1], True),
        ("zipf", [2.7], True),
        ("pareto", [1.1], True),
        ("pareto", [2], True),
        ("exponential", [1], False),
        ("geometric", [0.1], False),
        ("poisson", [8], False),
        ("uniform", [1, 2], False),
        ("normal", [50, 5], False),
        ("lognormal", [0, 0.3], False),
    ],
)
def test_known_laws_are_told_apart(draw, arguments, is_power_law):
    samples = getattr(np.random.default_rng(4), draw)(*arguments, (20, 3000))
    accepted = sum(rejection(values, hill(values)) is None for values in samples)
    assert accepted >= 18 if is_power_law else accepted <= 2


def test_a_rejected_exponent_is_printed_nowhere(tmp_path):
    """The leaves of a few stars have almost the same PageRank, which gives a huge exponent."""
    arcs = [(f"hub{size}", f"leaf{size}.{n}") for size in (5, 20, 40, 60, 90) for n in range(size)]
    (path := tmp_path / "stars.csv").write_text("source,target\n" + "".join(f"{a},{b}\n" for a, b in arcs))
    found = answered("graph", "stats", path, "--json")["pagerank"]
    assert (found["tail"], found["tail_rejected"]) == (None, MISFIT)
    assert f"PageRank has no exponent: {MISFIT}" in printed("graph", "stats", path)
