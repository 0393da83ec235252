import math
from pathlib import Path

import numpy as np
import pytest

from archiver.analysis.refresh.files import day_of, read_trace
from archiver.errors import ArchiverError
from archiver.refresh.plan import DEFAULT_POLICY, plan
from archiver.refresh.simulation import MODES, POLICIES, Setting, simulate
from archiver.refresh.trace import Trace, measured_rates, poisson_trace
from support.command import answered

pytestmark = pytest.mark.slow

RECORDED = Path(__file__).parents[3] / "shared/data/page-changes/open-terms-archive.csv"


def run(*arguments):
    return answered("refresh", "simulate", *arguments)


def test_scores_by_hand():
    """Page 0 changes on days 2, 3 and 5, and is fetched on day 4. Page 1 comes on day 5 and never changes."""
    trace = Trace(np.zeros(3, int), np.array([2.0, 3, 5]), np.array([0.0, 5]), np.arange(2), 10)
    pages, fetched = np.array([0]), np.array([4.0])
    assert trace.score(pages, fetched, fetched) == pytest.approx((1 - 7 / 15, (2**2 + 5**2) / 2 / 15))
    assert trace.score(pages, fetched, fetched + 2) == pytest.approx((1 - 8 / 15, (4**2 + 5**2 - 1) / 2 / 15))


@pytest.mark.parametrize(
    ("policy", "measure", "sign", "frequencies"),
    [("freshness", 0, 1, [1.15, 1.36, 1.35, 1.14, 0]), ("age", 1, -1, [0.84, 0.97, 1.03, 1.07, 1.09])],
)
def test_chos_five_pages(policy, measure, sign, frequencies):
    """Visits at the published frequencies score as the plan does, and better than even ones."""
    rates, days = np.arange(1.0, 6), 40_000
    trace = poisson_trace(rates, days)
    times = [np.arange(1, int(days * frequency)) / frequency for frequency in frequencies if frequency]
    pages, times = np.repeat(np.arange(len(times)), list(map(len, times))), np.concatenate(times)
    published = trace.score(pages, times, times)[measure]
    setting = Setting(budget=5, cycle=days, known_rates=rates)
    ours, even = (simulate(trace, name, "steady", setting).inplace[measure] for name in (policy, "uniform"))
    assert [published, ours] == pytest.approx([plan(rates, 5, policy)[1 + measure]] * 2, rel=0.01)
    assert sign * published > sign * even


def test_chos_policy_table():
    rates, days = measured_rates(100), 100_000
    trace, setting = poisson_trace(rates, days), Setting(cycle=days, known_rates=rates)
    scores = {name: simulate(trace, name, "steady", setting).inplace for name in POLICIES[:4]}
    assert scores["proportional"] == pytest.approx((0.129, 401), rel=0.04)
    assert scores["uniform"] == pytest.approx((0.573, 5.61), rel=0.01)
    assert scores["age"] == pytest.approx((0.573, 4.30), rel=0.01)
    assert scores["freshness"].freshness == pytest.approx(0.616, rel=0.01)
    assert scores["freshness"].age > 0.23 * days / 2 * 0.99  # the daily pages age from start to end


def test_shadowing_costs_a_steady_crawler_more_than_a_batch():
    trace = poisson_trace(np.full(1000, 1 / 120), 3600)
    steady, batch = (simulate(trace, "uniform", mode, Setting(cycle=30, batch=7)) for mode in MODES)

    def mean_survival(days):
        return -math.expm1(-days / 120) / (days / 120)

    in_place = mean_survival(30)
    assert [steady.inplace.freshness, batch.inplace.freshness] == pytest.approx([in_place] * 2, abs=0.004)
    assert steady.shadow.freshness == pytest.approx(in_place * mean_survival(30), abs=0.004)
    assert batch.shadow.freshness == pytest.approx(in_place * mean_survival(7), abs=0.004)


def test_with_learned_rates_all_spend_alike_and_the_default_beats_uniform(tmp_path):
    result = run("--pages", 200, "--days", 1500, "--cycle", 25, "--json", "--plot", tmp_path / "scores.svg")
    assert list(result["policies"]) == list(POLICIES)
    for modes in result["policies"].values():
        assert [modes[mode]["fetches"] for mode in MODES] == pytest.approx([10_000] * 2, rel=0.01)
    ages = {name: modes["steady"]["inplace"]["age"] for name, modes in result["policies"].items()}
    assert ages[DEFAULT_POLICY] < 0.9 * ages["uniform"] < ages["nutch"]
    assert "batch, shadow" in (tmp_path / "scores.svg").read_text()


def test_nutch_moves_visits_to_the_page_that_changes():
    trace = poisson_trace(np.array([0.1, 0, 0, 0]), 1000)
    nutch, uniform = (simulate(trace, name, "steady", Setting()).inplace for name in ("nutch", "uniform"))
    assert nutch.age < uniform.age / 4


def test_a_trace_file(tmp_path):
    path = tmp_path / "trace.csv"
    path.write_text(
        "url,time,kind\nhttp://a.nl/,2025-01-21T01:00+01:00,change\nhttp://a.nl/,2025-01-01,first\n"
        "http://a.nl/,2025-01-05,technical\nhttp://a.nl/x,20250111000000,change\nhttp://b.nl/,2025-01-31,\n"
    )
    trace = read_trace(path)
    assert (list(trace.births), list(trace.hosts), trace.changes, trace.days) == (
        [0, 10, 30],
        [0, 0, 1],
        1,
        30,
    )
    assert list(trace.next_change(np.array([0]), np.array([0.0]))) == [20]
    assert list(read_trace(path, day_of("2025-01-11")).births) == [0, 0, 20]
    assert "3 pages with 1 change in 30 days" in run("--trace", path)
    assert run("--trace", path, "--budget", 0, "--json")["policies"]["nutch"]["batch"]["fetches"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--policy nuch", "did you mean nutch"),
        ("--budget 1 --every 3", "--budget and --every do not go together"),
        ("--pages 1000000", "take fewer pages or days"),
        ("--pages 5 --cycle 1h", "take a longer cycle"),
        ("--pages 5 --days 30 --batch 8", "at least as long as a batch"),
        ("--trace x.csv --start 01/02/2024", "is not a date"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ArchiverError, match=message):
        run(*arguments.split())


@pytest.mark.skipif(not RECORDED.exists(), reason="needs the Open Terms Archive trace")
def test_the_default_beats_uniform_on_recorded_changes():
    trace, setting = read_trace(RECORDED, day_of("2021-01-01")), Setting(cycle=28)
    default, uniform = (
        simulate(trace, name, "steady", setting).inplace for name in (DEFAULT_POLICY, "uniform")
    )
    assert default.freshness > uniform.freshness
    assert default.age < 0.9 * uniform.age
