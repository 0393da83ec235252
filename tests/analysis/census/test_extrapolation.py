import json
import math

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archiver.analysis.census.discovery import Curve, bin_edges
from archiver.analysis.census.extrapolation import backtest, extrapolate
from archiver.analysis.census.growth_fit import Fit, best_fit, r_squared
from archiver.analysis.census.growth_report import growth_section
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.report.html import render
from archiver.report.model import Note, Plot, Report, Table
from support.captures import harvest, page

T = np.arange(1, 40_001)


def records(path, targets, times=None):
    times = pa.array(range(len(targets)) if times is None else times, pa.timestamp("us", "UTC"))
    pq.write_table(pa.table({"target_url": pa.array(targets, pa.string()), "crawl_time": times}), path)
    return path


@pytest.fixture
def crawl(db, tmp_path):
    def run(targets, pages=1000, seconds=60, **more):
        file = records(tmp_path / "links[1].parquet", targets)
        result = extrapolate(db, [file], pages=pages, seconds=seconds, **more)
        json.dumps(result, allow_nan=False)
        assert "Extrapolation" in render(Report("Census", [growth_section(result)]))
        return result

    return run


def draw(chances):
    return np.random.default_rng(0).random(len(chances)) < chances


def stream(chances, url="http://a.nl/{}"):
    return [url.format(number) for number in draw(chances).cumsum()]


def curve_of(chances):
    edges = bin_edges(len(chances))
    return Curve(edges, np.append(0, draw(chances).cumsum())[edges])


def warned(result):
    return [(warning["kind"], warning["level"]) for warning in result["warnings"]]


def test_links_count_in_the_order_of_the_crawl_and_then_of_the_page(db, tmp_path):
    files = [
        records(tmp_path / "a.parquet", ["http://b.co.uk/", "http://a.nl/", "http://a.nl/"], [3, 1, 1]),
        records(tmp_path / "b.parquet", ["https://a.nl:8443/x", "http://www.a.nl/"], [2, 2]),
    ]
    result = extrapolate(db, files, pages=3, seconds=1)
    new = {level: [b["new"] for b in measured["curve"]] for level, measured in result["levels"].items()}
    assert new == {"urls": [1, 0, 1, 1, 1], "hosts": [1, 0, 0, 1, 1], "plds": [1, 0, 0, 0, 1]}
    assert extrapolate(db, files[::-1], pages=3, seconds=1) == result


def test_reads_the_link_records_of_a_collection(db, tmp_path):
    collection = Collection.create(tmp_path)
    harvest(collection, map(page, range(20)))
    result = extrapolate(db, list(collection.links.iterdir()), pages=20, seconds=20)
    assert result["links"] == 60
    assert [measured["found"] for measured in result["levels"].values()] == [22, 2, 2]


@pytest.mark.parametrize(
    ("model", "decay", "area"),
    [
        ("pareto", 0, 3),
        ("pareto", 0.5, 2),
        ("pareto", 1, math.log(4)),
        ("pareto", 1 + 1e-13, math.log(4)),
        ("pareto", 2, 0.75),
        ("exponential", 0, 3),
        ("exponential", math.log(2), 0.875 / math.log(2)),
    ],
)
def test_what_a_crawl_four_times_as_large_adds(model, decay, area):
    assert Fit(model, 0.1, decay, 1000).new_between(1000, 4000) == pytest.approx(100 * area)


def test_r_squared_of_a_worked_case():
    # p is 1, 0 and 0.5, so its squares sum to 1/2 around the mean, and to 11/16 around 0.25.
    curve = Curve(np.array([2, 4, 8, 32]), np.array([0, 2, 2, 14]))
    assert r_squared(curve, Fit("pareto", 0.25, 0, 32)) == pytest.approx(1 - 11 / 8)


@pytest.mark.parametrize("exponent", [0.2, 0.6, 1, 1.5])
def test_a_known_exponent_is_recovered(exponent):
    curve = curve_of((np.arange(1, 1_000_001) / 10_000) ** -exponent)
    fit = best_fit(curve)
    assert fit.model == "pareto"
    assert fit.decay == pytest.approx(exponent, abs=0.03)
    assert fit.beta == pytest.approx(100**-exponent, rel=0.06)
    assert r_squared(curve, fit) > 0.98
    assert abs(backtest(curve)["error"]) < 0.02


def test_the_backtest_knows_nothing_of_the_later_links():
    falling = (T / 100) ** -0.5
    same, other = (backtest(curve_of(np.where(T <= 10_000, falling, later))) for later in (falling, 1))
    assert same["predicted"] == other["predicted"]
    assert other["error"] < -0.8


def test_predicts_a_larger_crawl(crawl):
    targets = stream((np.arange(1, 400_001) / 500) ** -0.5)
    result = crawl(targets[:40_000], ratios=[10, 1, 10])
    same, larger = result["predictions"]
    assert same["urls"] == len(set(targets[:40_000]))
    urls = pytest.approx(len(set(targets)), rel=0.05)
    assert larger == {
        "ratio": 10,
        "links": 400_000,
        "pages": 10_000,
        "seconds": 600,
        "urls": urls,
        "hosts": 1,
        "plds": 1,
    }
    assert warned(result) == []
    blocks = growth_section(result).blocks
    assert [type(block) for block in blocks] == [Table, Table, Plot, Plot, Plot]
    assert blocks[0].rows[-1] == ["10 times", 400_000, 10_000, 600, urls, 1, 1]
    assert blocks[2].x.log and blocks[2].y.log
    assert [series.name for series in blocks[2].series] == ["measured", "Pareto fit"]


def test_a_web_that_runs_out(crawl):
    numbers = np.random.default_rng(0).integers(20_000, size=40_000)
    result = crawl([f"http://a.nl/{number}" for number in numbers], pages=4000)
    assert result["levels"]["urls"]["fit"]["model"] == "exponential"
    assert result["predictions"][-1]["urls"] == pytest.approx(20_000, rel=0.02)
    assert warned(result) == [("runs_out", "urls")] * 2
    note = growth_section(result).blocks[0]
    assert isinstance(note, Note) and "10 times" in note.text


def test_a_level_curve_is_no_poor_fit(crawl):
    result = crawl(stream(np.full(len(T), 0.5)))
    assert result["predictions"][0]["urls"] == pytest.approx(40_000, rel=0.02)
    assert warned(result) == []


def test_a_rising_curve_is_held_level_and_warned_of(crawl):
    result = crawl(stream(T / len(T)))
    assert result["levels"]["urls"]["fit"]["decay"] == 0
    assert warned(result) == [("poor_fit", "urls"), ("poor_backtest", "urls")]


def test_hosts_never_outgrow_urls(crawl):
    urls = enumerate(draw(np.exp(-T / 10_000)).cumsum())
    result = crawl([f"http://h{t}.a.nl/" if t % 100 == 0 else f"http://a.nl/{n}" for t, n in urls])
    row, levels = result["predictions"][-1], result["levels"]
    assert row["hosts"] - levels["hosts"]["found"] == row["urls"] - levels["urls"]["found"] > 0


def test_few_finds_among_empty_bins_are_warned_of(crawl):
    result = crawl(stream(5 / T), pages=0, seconds=0)
    assert warned(result) == [("few_data", "urls")]
    assert result["predictions"][0]["seconds"] is None


@pytest.mark.parametrize("links", [0, 1, 2, 31, 32, 33, 127, 128])
def test_tiny_crawls(crawl, links):
    result = crawl([f"http://a.nl/{number}" for number in range(links)], pages=1)
    assert warned(result) == [("few_data", None)]
    assert result["predictions"][0]["urls"] == (2 * links if links >= 32 else None)
    assert (result["levels"]["urls"]["backtest"] is None) == (links < 128)


def test_no_files_are_an_empty_crawl(db, crawl):
    assert extrapolate(db, [], pages=1000, seconds=60) == crawl([])


@pytest.mark.parametrize("ratio", [0, -1, 0.5, math.nan, math.inf, 1e300])
def test_bad_ratios_are_refused(db, ratio):
    with pytest.raises(ArchiverError, match="a ratio must be"):
        extrapolate(db, [], pages=1, seconds=1, ratios=[ratio])


def test_a_damaged_file_is_named(db, tmp_path):
    (file := tmp_path / "torn.parquet").write_bytes(b"PAR1" * 3 + b"torn")
    with pytest.raises(ArchiverError, match=r"torn\.parquet"):
        extrapolate(db, [file], pages=1, seconds=1)
