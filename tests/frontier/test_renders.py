"""Pending renders, and the requests that they wait for."""

import pytest

from archiver.frontier import keys, reasons
from archiver.frontier.entry import EMBED, Entry
from archiver.frontier.maintenance import CacheLimits
from archiver.frontier.messages import Await
from archiver.frontier.recorder import Fetch
from archiver.frontier.renders import MAX_STALLED, RenderAfterAll, queue_of, render_of
from archiver.frontier.reports import FetchReport
from archiver.web.urls import host_of
from support.dry_run import DryRun

TINY = CacheLimits(hosts=4, entries=4)


def page(url):
    return Entry(url, host_of(url), path="L")


def embed(url):
    return Entry(url, host_of(url), EMBED, "LE")


async def send(run, *messages):
    run.frontier.router.send_all(messages)
    await run.frontier.settle(run.now)


async def take(run):
    await run.commit()
    for _ in range(2):  # the first may only find that a queue has to be read
        await run.frontier.settle(run.now)
        if render := run.frontier.dispatch.take_render(run.now):
            return render
    return None


async def finish(run, render):
    run.frontier.finish(FetchReport(render, Fetch(reasons.RENDERED, 0)))
    await run.frontier.settle(run.now)


async def finish_all(run):
    urls = []
    while render := await take(run):
        urls.append(render.url)
        await finish(run, render)
    return urls


async def wait_for(run, render, url):
    """As after a round that lacked this URL."""
    render.set(keys.PROGRESS, {"rounds": 1})
    render.set(keys.AWAITED, [url])
    run.frontier.requeue(render, run.now, run.now)
    await send(run, Await(host_of(url), url, render.url, embed(url).encode()))


async def steps(run, count=40):
    for _ in range(count):
        await run.step()


@pytest.mark.parametrize("room", [None, TINY])
async def test_renders_are_pending_until_committed_and_take_no_turn(store, room):
    urls = [f"http://{host}.nl/{n}" for host in "abcde" for n in range(6)]
    run = await DryRun(store, {}, room=room).join()
    await send(run, *(render_of(page(url), []) for url in urls * 2), page("http://a.nl/plain"))
    taken = [await take(run) for _ in range(5)]
    await finish(run, taken[3])
    await steps(run)
    assert run.pages == ["http://a.nl/plain"] and run.has_work and run.counters.get("pending") == 29

    resumed = await DryRun(store, {}, room=room).join()
    assert sorted([taken[3].url, *await finish_all(resumed)]) == [url + "#" for url in urls]
    await resumed.commit()
    assert not resumed.has_work
    assert [resumed.counters.get(name) for name in ("pending", "render/done", "urls")] == [0, 30, 2]


@pytest.mark.parametrize("at_once", [2, 3, 4])
async def test_renders_that_end_together_lose_none_of_those_in_the_store(store, at_once):
    urls = [f"http://a.nl/{n}#" for n in range(40)]
    run = await DryRun(store, {}).join()
    await send(run, *(render_of(page(url), []) for url in urls))
    await run.commit()

    resumed, done = await DryRun(store, {}).join(), []
    while taken := [render for _ in range(at_once) if (render := await take(resumed))]:
        for render in taken:
            resumed.frontier.finish(FetchReport(render, Fetch(reasons.RENDERED, 0)))
        done += [render.url for render in taken]
        await resumed.frontier.settle(resumed.now)
    assert done == urls


async def test_a_render_begins_when_the_embeds_of_its_own_domain_are_done(store):
    leads = [embed("http://static.a.nl/app.js"), embed("http://b.nl/slow.js")]
    run = await DryRun(store, {}, duration_of=lambda url: 1000 if "slow" in url else 0.1).join()
    await send(run, *leads, render_of(page("http://a.nl/"), leads))
    assert await take(run) is None
    await steps(run)
    assert await finish_all(run) == ["http://a.nl/#"] and "http://b.nl/slow.js" not in run.committed


async def test_what_a_render_waits_for_goes_first_also_after_a_crash(store):
    run = await DryRun(store, {}).join()
    others = [embed(f"http://b.nl/{n}.gif") for n in range(9)]
    await send(run, *others, page("http://b.nl/last"), render_of(page("http://a.nl/"), []))
    await wait_for(run, await take(run), "http://b.nl/last")
    assert await take(run) is None

    resumed = await DryRun(store, {}).join()
    await steps(resumed)
    assert resumed.pages[0] == "http://b.nl/last" and await finish_all(resumed) == ["http://a.nl/#"]


async def test_few_renders_of_a_host_wait_for_requests_at_a_time(store):
    run = await DryRun(store, {}).join()
    await send(run, *(render_of(page(f"http://a.nl/{n}"), []) for n in range(5)))
    for n in range(MAX_STALLED):
        await wait_for(run, await take(run), f"http://a.nl/api/{n}")
    assert await take(run) is None
    await steps(run)
    assert await finish_all(run) == [f"http://a.nl/{n}#" for n in range(5)]


async def test_workers_tell_each_other_when_a_request_has_ended(store):
    runs = [await DryRun(store, {}, name=name).join(workers=2) for name in "ab"]
    hosts = [f"site{n}.nl" for n in range(20)]
    own, foreign = (next(filter(run.frontier.router.serves, hosts)) for run in runs)
    await send(runs[0], render_of(page(f"http://{own}/"), []))
    await wait_for(runs[0], await take(runs[0]), f"http://{foreign}/api")
    for run in runs * 3:
        await steps(run, 10)
    assert runs[1].pages == [f"http://{foreign}/api"] and await finish_all(runs[0]) == [f"http://{own}/#"]


@pytest.mark.parametrize("room", [None, TINY])
async def test_those_passed_over_are_rendered_after_all_by_their_signature(store, room):
    run = await DryRun(store, {}, room=room).join()
    await send(
        run, *(render_of(page(f"http://a.nl/{n}"), [], "xy"[n % 2], pass_over=True) for n in range(20))
    )
    assert await take(run) is None and not run.has_work
    await send(run, RenderAfterAll(queue_of("a.nl"), "x"))
    assert sorted(await finish_all(run)) == sorted(f"http://a.nl/{n}#" for n in range(0, 20, 2))
    assert run.counters.get("render/passed-over") == 10
