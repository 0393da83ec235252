"""A line that a crawl rejects is no seed for what follows, and a seed cannot become such a line."""

import json
import subprocess

from support.crawl import ARCHIVER, environment
from support.sites import leaf
from support.web import links

WEB = {"a.nl/": links("/1", "/2"), "*": leaf}


def test_a_rejected_line_does_not_come_back(new_job):
    lines = ["url;max_bytes", "http://a.nl/;", "http://b.nl/;1,500", "http://c.nl/?password=x;"]
    job = new_job(WEB, [*lines, "http://d.nl/caf\ufffd;"])
    assert len(job.run().summary["rejected_seeds"]) == 3
    command = [*ARCHIVER, "qa", job.collection, "--json"]
    result = subprocess.run(command, env=environment(), capture_output=True, text=True, check=False)
    assert [seed["url"] for seed in json.loads(result.stdout)["seeds"]] == ["http://a.nl/"]
    job.spider = "refresh"
    assert job.run(seeds=None, budget=100).code == 0
    assert all(key.startswith("a.nl/") for key in job.site.asked)


def test_a_crawl_does_not_go_on_without_a_seed_whose_line_has_gone_bad(new_job):
    job = new_job(WEB, ["url;max_pages", "http://a.nl/;1", "http://b.nl/;", "http://c.nl/;many"])
    job.run(crawl="h")
    job.write("seeds.txt", ["url;max_pages", "http://a.nl/;1O", "http://b.nl/;", "http://c.nl/;many"])
    run = job.run(crawl="h")
    assert run.code == 1 and "line 2" in run.output and not run.visits
    job.write("seeds.txt", ["url;max_pages", "http://a.nl/;10", "http://b.nl/;", "http://c.nl/;many"])
    assert {"a.nl/1", "a.nl/2"} <= set(job.run(crawl="h").asked)
