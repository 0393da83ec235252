from collections import deque

import numpy as np
import pyarrow as pa
import pytest

from archiver.analysis.graphs.graph import Graph
from archiver.analysis.graphs.sampling import crawls, walk
from archiver.analysis.graphs.sampling.plan import METHODS
from archiver.analysis.graphs.sampling.samplers import Samplers
from archiver.analysis.graphs.sampling.sites import Sites
from archiver.analysis.replay import Replay
from archiver.policies.opic import Opic
from support.graphs import numbered


def nodes(*numbers):
    return np.array(numbers, np.int32)


def named(urls, arcs=(), uncrawled=()):
    plain = numbered(len(urls), arcs)
    crawled = np.array([url not in uncrawled for url in urls])
    return Graph(plain.offsets, plain.targets, pa.array(urls, pa.large_string()), "urls", crawled)


def random_graph(count, arcs, seed, skew=1):
    ends = np.random.default_rng(seed).random((arcs, 2)) ** [1, skew]
    return numbered(count, (ends * count).astype(int))


def samplers(graph, seed=0):
    sites = Sites.of(graph, "page")
    return Samplers(graph, sites, sites.home_pages(graph), seed, 1)


@pytest.fixture(scope="module")
def web():
    """Eight sites of ten pages. Each is a chain from its home page, so page n is at depth n % 10."""
    urls = [f"http://s{n // 10}.nl/{n % 10 or ''}" for n in range(80)]
    return named(urls, [(n, n + 1) for n in range(80) if n % 10 < 9])


@pytest.mark.parametrize("method", METHODS)
def test_an_order_has_every_node_once_and_follows_the_seed(web, method):
    first, again, other = (samplers(web, seed).order(method).nodes.tolist() for seed in (1, 1, 2))
    assert sorted(first) == list(range(80))
    assert first == again != other


def test_uniform_favours_no_node(web):
    sites = Sites.of(web, "page")
    halves = [Samplers(web, sites, nodes(0), seed, 1).order("uniform").nodes[:40] for seed in range(400)]
    assert np.bincount(np.concatenate(halves)) / 400 == pytest.approx([0.5] * 80, abs=0.1)


def test_sites_come_whole_and_from_the_top(web):
    for site in samplers(web).order("sites").nodes.reshape(8, 10):
        assert site[0] % 10 == 0
        assert site.tolist() == list(range(site[0], site[0] + 10))


def test_bfs_takes_all_home_pages_and_then_a_level_at_a_time(web):
    order = samplers(web).order("bfs")
    assert (order.nodes % 10).tolist() == np.repeat(range(10), 8).tolist()
    assert not order.unreached.any()


@pytest.mark.parametrize("seed", range(20))
def test_bfs_equals_a_plain_queue_with_restarts(seed):
    graph = random_graph(60, 6 * seed, seed)
    restarts = np.random.default_rng(seed).permutation(60).astype(np.int32)
    expected = []
    for roots in [[7, 3], *([node] for node in restarts.tolist())]:
        queue = deque(roots)
        while queue:
            if (node := queue.popleft()) not in expected:
                expected.append(node)
                queue.extend(graph.targets[graph.offsets[node] : graph.offsets[node + 1]].tolist())
    assert crawls.breadth_first(graph, nodes(7, 3), restarts).tolist() == expected


def opic(graph, starts):
    return crawls.opic(graph, starts, crawls.breadth_first(graph, starts, np.arange(graph.nodes))).tolist()


def exact_opic(graph, starts):
    return [node for node, _ in Replay(graph, Opic(), starts.tolist())]


def test_opic_takes_a_page_with_two_backers_before_those_found_earlier():
    graph = numbered(6, [(0, 2), (0, 3), (0, 4), (1, 5), (1, 4)])
    assert opic(graph, nodes(0, 1)) == [0, 1, 4, 5, 2, 3]


@pytest.mark.parametrize("seed", range(10))
def test_opic_on_a_small_graph_is_the_crawlers_own(seed):
    graph = random_graph(150, 900, seed, skew=2)
    exact = exact_opic(graph, nodes(0, 1, 2))
    assert opic(graph, nodes(0, 1, 2))[: len(exact)] == exact


def test_opic_in_batches_stays_near_the_exact_process():
    graph, starts = random_graph(4000, 24000, 0, skew=3), nodes(0, 1, 2)
    exact, batched = set(exact_opic(graph, starts)[:2000]), opic(graph, starts)[:2000]
    by_breadth = crawls.breadth_first(graph, starts, np.arange(4000))[:2000].tolist()
    assert len(exact.intersection(batched)) > 1900 > len(exact.intersection(by_breadth))


def test_opic_follows_a_long_chain():
    chain = numbered(20_000, [(n, n + 1) for n in range(19_999)])
    assert opic(chain, nodes(0)) == list(range(20_000))


@pytest.mark.parametrize("method", ["bfs", "opic", "walk"])
def test_what_the_starts_do_not_reach_comes_last_and_is_marked(method):
    graph = numbered(6, [(0, 1), (1, 2), (3, 0), (4, 5)])
    order = Samplers(graph, None, nodes(0), 0, 1).order(method)
    assert (set(order.nodes[:3]), set(order.nodes[3:])) == ({0, 1, 2}, {3, 4, 5})
    assert order.unreached.tolist() == [False] * 3 + [True] * 3


def test_the_walk_favours_popular_pages_and_the_correction_undoes_that():
    graph, rng = random_graph(3000, 30_000, 0, skew=3), np.random.default_rng(0)
    popularity = np.bincount(graph.targets, minlength=3000)
    visits = walk.walk(graph, nodes(0, 1, 2), rng)
    popular = popularity > np.quantile(popularity, 0.9)
    assert visits[popular].sum() / visits.sum() > 0.3
    assert popular[walk.resample(graph, visits, rng)[:600]].mean() == pytest.approx(0.1, abs=0.035)


def test_a_home_page_is_the_root_or_else_the_shortest_crawled_url():
    urls = ["http://a.nl/x", "http://a.nl/index.html", "http://b.nl/", "http://b.nl/long", "http://b.nl/p"]
    graph = named([*urls, "http://c.nl/"], uncrawled={"http://b.nl/", "http://c.nl/"})
    assert sorted(Sites.of(graph, "page").home_pages(graph)) == [1, 4]


def test_a_suffix_matches_whole_labels_of_the_host():
    urls = ["http://ox.ac.uk/", "http://mac.uk/", "http://ac.uk:81/", "http://a.nl/ac.uk", "http://10.0.0.1/"]
    sites = Sites.of(named(urls), "page")
    assert sites.under("ac.uk").tolist() == [True, False, True, False, False]
    assert sites.largest_suffixes() == ["uk", "nl"]
