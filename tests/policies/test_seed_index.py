"""An index answers the same in memory and on disk."""

import random
from dataclasses import replace
from itertools import product

import pytest

from archiver.policies import seed_index
from archiver.policies.seed_index import SeedIndex
from archiver.seeds import Seed
from archiver.web.urls import host_of, origin_of

HOSTS = ["a.nl", "www.a.nl", "x.a.nl", "a.nl:81", "a.nl0.nl", "b.github.io", "[::1]", "10.0.0.1"]
PATHS = ["/", "/p", "/p/", "/p/q/r", "/p/?u=/v/"]
URLS = [f"{scheme}://{host}{path}" for scheme, host, path in product(("http", "https"), HOSTS, PATHS)]


def answers(index, seeds):
    for url in URLS:
        yield index.find(url, host_of(url)), index.find(url, host_of(url), preferred=url)
        yield index.seed_of_site(origin_of(url)), index.delay(host_of(url))
        yield seeds.get(url), url in seeds, index.extents.get(url, "none"), bool(index.exclusions.get(url))
    yield [*seeds.items()], len(seeds), "" in seeds


def history(number):
    """Seeds come at any time, and some come twice."""
    chance, index = random.Random(number), SeedIndex()
    seeds = index.seeds  # as the parts of a crawl hold it
    for line, url in enumerate(chance.choices(URLS, k=16)):
        options = chance.choice([{}, {"exclude": ("/x/",), "delay": 2.0}, {"metadata": {"a": "\udce9"}}])
        index.add(
            Seed(url, line, line % 2 == 0, **options), chance.choice(["page", "prefix", "host", "domain"])
        )
        if line % 5 == 0:
            seeds[url] = replace(seeds[url], render="auto")
            yield from answers(index, seeds)


@pytest.mark.parametrize("number", range(8))
def test_moving_to_disk_changes_no_answer(monkeypatch, number):
    in_memory = list(history(number))
    monkeypatch.setattr(seed_index, "IN_MEMORY", number)
    assert list(history(number)) == in_memory
