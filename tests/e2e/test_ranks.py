"""A second broad crawl that starts from the first one's ranks."""

import json
from contextlib import ExitStack

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archiver.errors import ArchiverError
from archiver.modes.broad.ranks import ranked_leads
from support.command import printed
from support.redis import RedisServer
from support.sites import leaf
from support.web import links

STAR = "a.nl/star"


def deep_star():
    """The page with the most links to it is three steps from home."""
    routes = {"a.nl/": links(*(f"/{n}" for n in range(12))), "*": leaf}
    routes["a.nl/11"] = links(*(f"/fan{n}" for n in range(8)))
    return routes | {f"a.nl/fan{n}": links("/star", "http://b.nl/best") for n in range(8)}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["one process", "two processes", "redis"])
def test_the_best_pages_of_the_first_crawl_follow_the_seeds(new_job, kind):
    job = new_job(deep_star(), ["http://a.nl/"], spider="nl_broad")
    with ExitStack() as stack:
        if kind == "redis":
            job.options["REDIS_URL"] = stack.enter_context(RedisServer(job.folder)).url
        job.options["ARCHIVER_PROCESSES"] = 2 if kind == "two processes" else 1
        first, ranks = job.run(crawl="first"), job.folder / "ranks.parquet"
        printed("graph", "export", job.collection, "--out", job.folder / "arcs.parquet", "--nodes", ranks)
        job.write("no.txt", ["http://b.nl/best"])
        second = job.run(crawl="second", ranks=ranks, exclusions=job.folder / "no.txt")
    before, after = (
        [visit.key for visit in run.visits_to("") if not visit.key.endswith((".txt", ".xml"))]
        for run in (first, second)
    )
    second.assert_sound()
    assert before.index(STAR) > 12 and after[:2] == ["a.nl/", STAR]
    assert sorted([*after, "b.nl/best"]) == sorted(before)
    assert json.loads((job.collection / "crawls/second/crawl.json").read_text())["order"] == "onepass"


def test_only_captured_pages_above_the_mean_are_queued(tmp_path):
    labels = [
        "http://a.nl/best",
        "http://a.nl/unseen",
        "ftp://a.nl/",
        *(f"http://a.nl/{n}" for n in range(2)),
    ]
    columns = {"label": labels, "crawled": [True, False, *[True] * 3], "pagerank": [0.3] * 3 + [0.05] * 2}
    pq.write_table(pa.table(columns), tmp_path / "r")
    assert [(lead.url, lead.cash) for lead in ranked_leads(tmp_path / "r")] == [(labels[0], 1.5)]


@pytest.mark.parametrize(
    "columns",
    [
        None,
        {"source": ["http://a.nl/"], "target": ["http://b.nl/"]},
        {"label": ["a.nl"], "crawled": [True], "pagerank": [1.0]},
        {"label": [7], "crawled": [True], "pagerank": [1.0]},
        {"label": ["http://a.nl/"], "crawled": [True], "pagerank": ["high"]},
    ],
)
def test_another_file_is_refused(tmp_path, columns):
    path = tmp_path / "ranks.parquet"
    pq.write_table(pa.table(columns), path) if columns else path.write_text("label,pagerank")
    with pytest.raises(ArchiverError, match="graph export"):
        list(ranked_leads(path))
