"""Endless sites end and long real ones are kept, in a real frontier on a made-up clock."""

import asyncio
import io
import itertools
import random
import re
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from archiver.frontier.books import Fetch
from archiver.frontier.entry import PAGE, ROBOTS
from archiver.frontier.reports import FetchReport
from archiver.frontier.stores.sqlite import SqliteStore
from archiver.policies.leads import leads_of
from archiver.policies.orders import make_policy
from archiver.policies.traps import Observation, Traps
from archiver.web.exchange import Exchange
from archiver.web.extract import extract_links
from archiver.web.framing import parse_head
from support.dry_run import DryRun
from support.sites import image, prose
from support.web import links, redirect, response

PATIENCE = 20
LONG = 2 * PATIENCE + 10
ORDERS = ("dfs", "bfs", "opic")
MONTHS = "januari februari maart april mei juni juli augustus september oktober november december".split()  # noqa: SIM905
FILTERS = prose("filters", 6)[3:].split()
PRODUCTS = prose("products", 30)[3:].split()


class Crawl(DryRun):
    """`site` gives the HTML or the response for a path on a.nl, or for a URL elsewhere."""

    def __init__(self, store, site, order):
        super().__init__(store, site, policy=make_policy(order))
        self.traps = self.frontier.dispatch._rules._traps = Traps(PATIENCE)

    def _end(self, visit):
        page = visit.entry
        if page.role == ROBOTS:
            return super()._end(visit)
        answer = self.web(page.url.removeprefix("http://a.nl"))
        data = answer if isinstance(answer, bytes) else response(answer)
        head = parse_head(data)
        body = data[head.size :]
        found = extract_links(page.url, head, body)
        leads = leads_of(page, found.links)
        exchange = Exchange(page.url, "", 0, 0, b"", head, io.BytesIO(), 0, "", repr(body))
        seen, host = Observation(page, exchange, found.wording, found.links, leads), self.frontier.host(page)
        self.frontier.answered(page, 0, self.now)
        if page.get("recheck"):
            messages = self.traps.compare(seen, host)
            return self.frontier.finish(FetchReport(page, Fetch(200, 0), messages=messages, left_out="again"))
        self.traps.observe(seen, host)
        self.policy.appraise(page, [lead for lead in leads if lead.role == PAGE])
        return self.frontier.finish(FetchReport(page, Fetch(head.status, 0), leads))


def crawl(site, order):
    async def run(store):
        try:
            return await (await Crawl(store, site, order).join(["http://a.nl/"])).run(50 * PATIENCE)
        finally:
            await store.close()

    with TemporaryDirectory() as folder:
        return asyncio.run(run(SqliteStore(Path(folder, "frontier"))))


def number(target, default=0):
    return int(found[0]) if (found := re.search(r"\d+", target)) else default


def file(target, mime="application/pdf"):
    return response(target, mime=mime)


def anchors(*hrefs):
    return "".join(f'<a href="{href}">meer</a> ' for href in hrefs)


def following(target, pattern="/?p={}"):
    return anchors(pattern.format(min(number(target) + 1, LONG)))


# Real sites. Every URL that has "keep" in it must be fetched.


def pagination_without_prose(target):
    return prose(target) if "keep" in target else following(target) + links(f"/keep{number(target)}")


def pagination_behind_redirects(target):
    if target.startswith("/go"):
        return redirect(f"/?p={number(target)}")
    if "keep" in target:
        return prose(target)
    return following(target, "/go/{}") + links(f"/keep{number(target)}")


def numbered_files(target):
    return file(target) if "keep" in target else following(target) + links(f"/keep{number(target)}.pdf")


def files_on_another_host(target):
    if "keep" in target:
        return file(target)
    return following(target) + anchors(f"http://files.a.nl/keep{number(target)}.pdf")


def files_behind_numbered_pages(target):
    if "keep" in target:
        return file(target)
    if target.startswith("/stuk"):
        return "Download" + anchors(f"/keep{number(target)}.pdf")
    return anchors(f"/stuk/{number(target)}") + following(target)


def gallery(source):
    def site(target):
        if "keep" in target:
            return file(target, "image/jpeg")
        return f"Foto {number(target)}" + following(target) + image(source.format(number(target)))

    return site


def wide_index(target):
    if target == "/":
        return links(*(f"/node/{n}" for n in range(LONG + 1)))
    return prose(target) if "keep" in target else anchors(f"/keep{number(target)}")


def forum_of_common_words(target):
    words = random.Random(target).sample(PRODUCTS, 10)
    return " ".join(words) + following(target, "/topic?f=keep&t={}")


def calendar_with_a_past(target):
    """Empty from now on, and with an event in every eighth month before."""
    month = number(target, 5000)
    if "keep" in target:
        return prose(target)
    is_busy = 5000 - 8 * 12 <= month < 5000 and month % 8 == 0
    return anchors(f"/?m={month + 1}", f"/?m={month - 1}", *[f"/keep{month}"] * is_busy)


def index_beside_traps(target):
    if target == "/":
        return prose("home") + links("/agenda/5000", "/lijst/0")
    if target.startswith("/agenda"):
        return anchors(f"/agenda/{number(target) + 1}", f"/agenda/{number(target) - 1}")
    if "keep" in target:
        return prose(target)
    return "Lijst" + following(target, "/lijst/{}") + links(f"/keep{number(target)}")


REAL = {
    **{
        site.__name__: (site, LONG + 1)
        for site in (
            pagination_without_prose,
            pagination_behind_redirects,
            numbered_files,
            files_on_another_host,
            files_behind_numbered_pages,
            wide_index,
            index_beside_traps,
        )
    },
    "gallery": (gallery("/keep{}.jpg"), LONG + 1),
    "gallery_by_query": (gallery("/keep.php?id={}&size=large"), LONG + 1),
    "gallery_on_a_resizer": (gallery("http://cdn.nl/keep{}.jpg?w=800&h=600"), LONG + 1),
    "forum_of_common_words": (forum_of_common_words, LONG),
    "calendar_with_a_past": (calendar_with_a_past, 12),
}


def cases(names):
    """Depth first is the hardest order. The others run with --slow."""
    return [
        pytest.param(name, order, marks=() if order == "dfs" else pytest.mark.slow)
        for name, order in itertools.product(names, ORDERS)
    ]


@pytest.mark.parametrize(("name", "order"), cases(REAL))
def test_a_long_real_site_is_kept(name, order):
    site, wanted = REAL[name]
    run = crawl(site, order)
    assert sum("keep" in url for url in set(run.pages)) == wanted
    assert not run.has_work


# Traps


def day_of(target):
    found = re.search(r"\d{4}-\d\d-\d\d", target)
    return date.fromisoformat(found[0]) if found else date(2030, 1, 1)


def calendar_with_views(target):
    day = day_of(target)
    steps = {"dag": (-1, 1, *range(2, 9)), "week": (-7, 0, 7), "maand": (-30, 0, 30)}
    hrefs = (f"/{view}/{day + timedelta(n)}" for view in steps for n in steps[view])
    return f"<h1>{day:%A %d %B %Y}</h1>Geen activiteiten" + links(*hrefs)


def calendar_with_month_names(target):
    month = 12 * number(target, 2030) + next((n for n, name in enumerate(MONTHS) if name in target), 0)
    return links(*(f"/agenda/{MONTHS[n % 12]}/{n // 12}" for n in (month - 1, month + 1, month + 12)))


def calendar_with(extra):
    chance = random.Random(0)
    return lambda target: (
        file("", "image/gif")
        if ".gif" in target
        else anchors(f"/agenda?m={number(target) + 1}") + extra(target, chance)
    )


def calendar_behind_redirects(target):
    if target.startswith("/next"):
        return redirect(f"/?m={number(target) + 1}")
    return anchors(f"/next?from={number(target)}")


def facets(spell):
    def site(target):
        chosen = [name for name in FILTERS if name in target]
        shown = random.Random(target).sample(PRODUCTS, 5)
        return " ".join(shown) + links(*(spell([*chosen, name]) for name in FILTERS if name not in chosen))

    return site


def soft_404(heading, link):
    return lambda target: f"{heading} {target} " + link(*(f"/{w}" for w in prose(target, 8)[3:].split()))


def unknown_session_ids(target):
    return links(*(f"/{name}?token={random.Random(target + name).getrandbits(99):x}" for name in FILTERS))


TRAPS = {
    "calendar_with_views": calendar_with_views,
    "calendar_with_month_names": calendar_with_month_names,
    "calendar_behind_redirects": calendar_behind_redirects,
    "calendar_with_a_request_id": calendar_with(lambda _, chance: f"{chance.getrandbits(64):016x}"),
    "calendar_with_teasers": calendar_with(lambda _, chance: " ".join(chance.sample(PRODUCTS, 3))),
    "calendar_with_a_cache_buster": calendar_with(lambda _, chance: image(f"/a.gif?t={chance.random()}")),
    "calendar_with_a_counter": calendar_with(lambda target, _: image(f"/a.gif?site=1&page={target}")),
    "facets_in_the_query": facets(lambda names: "/shop?" + "&".join(f"{name}=1" for name in names)),
    "facets_in_one_argument": facets(lambda names: "/shop?f=" + "+".join(names)),
    "facets_in_the_path": facets(lambda names: "/shop/" + "/".join(names)),
    "facets_in_one_folder": facets(lambda names: "/shop/" + ",".join(names)),
    "soft_404": soft_404("Helaas", anchors),
    "soft_404_that_names_its_links": soft_404("Pagina niet gevonden", links),
    "unknown_session_ids": unknown_session_ids,
    "relative_links": lambda _: links("over/", "nieuws/", "contact/", "1/"),
}


@pytest.mark.parametrize(("name", "order"), cases(TRAPS))
def test_an_endless_site_ends(name, order):
    run = crawl(TRAPS[name], order)
    assert sum(visit.entry.role == PAGE for visit in run.visits) <= (15 if order == "dfs" else 6) * PATIENCE
    assert run.reasons
    assert all(reason.startswith("trap:") for reason in run.reasons.values())
