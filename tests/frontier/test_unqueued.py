"""The seeds of a long list, on their way from packs to the queue."""

import pytest

from archiver.crawls import packing
from archiver.crawls.packing import send_seeds
from archiver.crawls.seeding import send_messages
from archiver.frontier import maintenance, reasons
from archiver.frontier.entry import Entry
from archiver.frontier.maintenance import CacheLimits
from archiver.frontier.unqueued import lead_in
from archiver.seeds import Seed
from support.dry_run import DryRun, Everything

NAMES = [f"site{n}.nl" for n in range(300)]


@pytest.fixture(autouse=True)
def all_in_packs(monkeypatch):
    monkeypatch.setattr(packing, "AT_ONCE", 0)


@pytest.mark.slow
@pytest.mark.parametrize("is_packed", [True, False])
async def test_names_that_wait_for_dns_do_not_fill_the_memory(store, monkeypatch, is_packed):
    monkeypatch.setattr(maintenance, "MESSAGES_PER_READ", 20)
    await (send_seeds(store, iter(NAMES)) if is_packed else send_messages(store, map(lead_in, NAMES)))
    run = await DryRun(store, {}, room=CacheLimits(hosts=60, untried_seeds=55)).join()
    for _ in range(15):
        await run.commit()
        await run.frontier.settle(run.now)
        assert run.frontier.take(run.now) is None
    assert 0 < len(run.frontier.cache.hosts) <= 60


async def test_a_link_to_a_seed_in_a_pack_brings_the_seed(store):
    (scope := Everything()).add(Seed("https://b.nl/", bare=True))
    await send_seeds(store, iter(["b.nl"]))
    run = DryRun(store, {"http://a.nl/": ["https://b.nl/"]}, scope=scope, room=CacheLimits(untried_seeds=0))
    await (await run.join(["http://a.nl/"])).run(fetches=4)
    assert [run.visits[-1].entry.url, run.visits[-1].entry.path] == ["https://b.nl/", ""]


@pytest.mark.parametrize("has_failed", [True, False])
async def test_a_name_is_tried_over_http_though_a_link_came_first(store, has_failed):
    run = await DryRun(store, {}).join()
    frontier = run.frontier

    async def refuse_https():
        for _ in range(30):
            run.now += 100
            await run.commit()
            await frontier.settle(run.now)
            if (entry := frontier.take(run.now)) and entry.url.startswith("https"):
                frontier.skip(entry, reasons.CONNECT, run.now)
            elif entry:
                return entry.url
            elif host := frontier.dispatch.take_unresolved():
                frontier.resolved(host, ["192.0.2.1"], 1e6, run.now)
        return None

    frontier.router.send(Entry("https://b.nl/", "b.nl", path="L", via="http://a.nl/", depth=1))
    if has_failed:
        await refuse_https()
        assert run.reasons == {"https://b.nl/": reasons.CONNECT}
    frontier.router.send(lead_in("b.nl"))
    assert await refuse_https() == "http://b.nl/robots.txt"
