"""The queue by pattern, and what an exclusion would match."""

import asyncio
from contextlib import ExitStack

import pytest

from archiver.crawls.log import format_line
from archiver.crawls.store import open_store
from archiver.curation.status.patterns import by_pattern
from archiver.curation.status.queue import sample_log, sample_queue
from archiver.seeds import Exclusions
from support.command import answered
from support.redis import RedisServer
from support.web import links

pytestmark = pytest.mark.slow

NEWS = [f"/nieuws/bericht-{n}" for n in range(500)]
DAYS = [f"/agenda/?date={n}" for n in range(1500)]


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("redis", marks=pytest.mark.slow)])
def test_the_queue_of_a_running_crawl(new_job, tmp_path, monkeypatch, kind):
    with ExitStack() as stack:
        if kind == "redis":
            monkeypatch.setenv("REDIS_URL", url := stack.enter_context(RedisServer(tmp_path)).url)
        options = {"REDIS_URL": url} if kind == "redis" else {}
        job = new_job(
            {"a.nl/": links(*NEWS, *DAYS)}, ["url,robots", "http://a.nl/,ignore"], crawl="c", **options
        )
        run = job.start(DOWNLOAD_DELAY=2).wait_until(lambda: "a.nl/" in job.site.asked)
        answered("control", job.collection, "pause")

        def queue(*words):
            return answered("queue", job.collection, "--json", *words)

        run.wait_until(lambda: queue()["urls"] >= 1990)
        counts = {row["pattern"]: row["urls"] for row in queue()["patterns"]}
        assert counts["a.nl/agenda/?date="] == len(DAYS) - len(run.visits_to("a.nl/agenda"))
        assert counts["a.nl/nieuws/"] == len(NEWS) - len(run.visits_to("a.nl/nieuws"))
        assert queue()["sampled"] is None
        assert "a.nl/agenda/?date=" in answered("queue", job.collection)
        assert queue("--match", "?date=")["queued"]["urls"] == counts["a.nl/agenda/?date="]
        assert "http://a.nl/" in queue("--match", "www.a.nl")["fetched"]["examples"]
        assert "URLs that match" in answered("queue", job.collection, "--match", "b.nl")

        async def sampled():
            async with open_store(job.collection / "crawls" / "c") as store:
                return await sample_queue(store, 400)

        sample = asyncio.run(sampled())
        assert not sample.is_whole
        assert len(sample.urls) < 600
        assert by_pattern(sample.urls)[0]["urls"] == pytest.approx(len(DAYS), rel=0.15)

        answered("control", job.collection, "exclude", "?date=")
        assert not any("date" in row["pattern"] for row in queue()["patterns"])
        run.kill()


@pytest.mark.parametrize(
    ("url", "pattern"),
    [
        ("https://www.a.nl/agenda/?date={}&view=day", "a.nl/agenda/?date="),
        ("http://shop{}.a.nl/", "*.a.nl"),
        ("http://a.nl/agenda/2031/{}/", "a.nl/agenda/"),
        ("http://a.nl/blog/post-{}/?replytocom=7", "a.nl/blog/*?replytocom="),
        ("http://a.nl/post-{}?share=x", "a.nl/*?share="),
        ("http://a.nl/index.php?title=Pagina_{}", "a.nl/index.php?title="),
        ("http://a.nl:8080/caf%C3%A9/menu/{}", "a.nl:8080/caf%C3%A9/menu/"),
        ("http://a.nl/shop/?f[kleur]={}", "a.nl/shop/"),
        ("http://a.nl/a*(b|c)/{}", "a.nl/"),
        ("http://a.nl/{}", "a.nl/"),
    ],
)
def test_a_pattern_is_an_exclusion_that_matches_its_urls(url, pattern):
    urls = [url.format(n) for n in range(100)]
    (group,) = by_pattern((one, 1) for one in urls)
    assert (group["pattern"], group["urls"], group["can_exclude"]) == (pattern, 100, True)
    assert all(map(Exclusions([pattern]).match, urls))
    assert not Exclusions([pattern]).match(urls[0].replace("a.nl", "b.nl"))


def test_a_long_log_is_sampled_from_end_to_end(tmp_path):
    lines = (
        format_line(time=1e9, status=200 if n < 15_000 else -5001, url=f"http://a.nl/{n}")
        for n in range(20_000)
    )
    (log := tmp_path / "crawl.log").write_text("".join(lines))
    assert len(sample_log(log).urls) == 15_000
    sample = sample_log(log, log.stat().st_size // 10)
    assert not sample.is_whole
    assert sum(weight for _, weight in sample.urls) == pytest.approx(15_000, rel=0.05)
