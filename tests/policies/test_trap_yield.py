"""Endless sites end and long real ones are kept, in a real frontier on a made-up clock."""

import asyncio
import io
import itertools
import random
import re
import time
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import pytest

from archiver.frontier import keys
from archiver.frontier.entry import PAGE, ROBOTS
from archiver.frontier.frontier import Frontier
from archiver.frontier.maintenance import Maintenance
from archiver.frontier.pauses import Pauses
from archiver.frontier.recorder import Fetch
from archiver.frontier.reports import FetchReport
from archiver.frontier.stores.sqlite import SqliteStore
from archiver.policies.leads import leads_of
from archiver.policies.limits import Limits
from archiver.policies.orders import make_policy
from archiver.policies.rules import CrawlRules
from archiver.policies.traps import Observation, Traps
from archiver.web.extract import extract_links
from archiver.web.http.exchange import Exchange
from archiver.web.http.framing import parse_head
from support.dry_run import DryRun, Everything
from support.sites import image, prose
from support.web import links, redirect, response

PATIENCE = 20
LONG = 2 * PATIENCE + 10
ORDERS = ("dfs", "bfs", "opic")
MONTHS = "januari februari maart april mei juni juli augustus september oktober november december".split()  # noqa: SIM905
FILTERS = prose("filters", 6)[3:].split()
PRODUCTS = prose("products", 30)[3:].split()
TEASERS = [prose(n, 6)[3:] for n in range(30)]
VISITORS, CHANCE = itertools.count(10**5), random.Random(0)
NOINDEX = '<meta name="robots" content="noindex, nofollow">'
LIST = "/w?list=1&from={}"


class Crawl(DryRun):
    """`site` gives the HTML or the response for a path on a.nl, or for a URL elsewhere."""

    def __init__(self, store, site, order):
        super().__init__(store, site, policy=make_policy(order))
        self.traps = Traps(PATIENCE)
        rules = CrawlRules(Everything(), Limits(), self.counters, self.traps)
        self.frontier = Frontier(store, self.counters, self, self.policy, rules, Pauses(0, 0, 1, 0), self.now)
        self.maintenance = Maintenance(self.frontier)

    def complete(self, visit):
        page = visit.entry
        if page.role == ROBOTS:
            return super().complete(visit)
        answer = self.web(page.url.removeprefix("http://a.nl"))
        data = answer if isinstance(answer, bytes) else response(answer)
        head = parse_head(data)
        body = data[head.size :]
        found = extract_links(page.url, head, body)
        leads = leads_of(page, found.links)
        exchange = Exchange(page.url, "", 0, 0, b"", head, io.BytesIO(), 0, "", repr(body))
        seen, host = (
            Observation(page, exchange, found.page_text, found.links, leads),
            self.frontier.host(page),
        )
        self.frontier.answered(page, 0, self.now)
        if page.get(keys.RECHECK):
            messages = self.traps.learner.compare(seen, host)
            return self.frontier.finish(FetchReport(page, Fetch(200, 0), messages=messages, left_out="again"))
        self.traps.learner.observe(seen, host)
        self.policy.appraise(page, [lead for lead in leads if lead.role == PAGE])
        return self.frontier.finish(FetchReport(page, Fetch(head.status, 0), leads))


def crawl(site, order):
    async def run(store):
        try:
            return await (await Crawl(store, site, order).join(["http://a.nl/"])).run(50 * PATIENCE)
        finally:
            await store.close()

    CHANCE.seed(0)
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


def chain(body, pattern="/keep/{}"):
    """Each page has `body`, and links to the next."""

    def site(target):
        if "." in target:
            return file(target, "image/jpeg")
        return (body(number(target)) if "keep" in target else prose("home")) + following(target, pattern)

    return site


def listing(body):
    """Lists with nothing of their own link to the pages, five each."""

    def site(target):
        if "keep" in target:
            return body(number(target))
        first = 5 * number(target)
        return anchors(*(f"/keep/{n}" for n in range(first, min(first + 5, LONG)))) + following(target)

    return site


def results(n):
    return f"<h1>Stembureau {n}</h1><table><td>Voor<td>{n * 37 % 911 + 100}<td>Tegen<td>{n * 53 % 877 + 100}"


def agenda(n):
    return "<li>".join(random.Random(n).sample(PRODUCTS, 6))


def votes(n):
    chance = random.Random(n)
    return "<table>" + "".join(f"<tr><td>{name}<td>{chance.choice(['ja', 'nee'])}" for name in PRODUCTS)


def teasers():
    return "<p>Lees ook: " + "<br>".join(CHANCE.sample(TEASERS, 3))


def gallery_named_by_its_page(target):
    if target.startswith("/img"):
        return file(target, "image/jpeg")
    return following(target, "/foto/{}") + image(f"/img?keep=1&of=/foto/{number(target)}")


def stories_at_what_looks_like_a_session_id(target):
    ids = (random.Random(n).getrandbits(128) for n in range(LONG))
    return prose(target) if "keep" in target else anchors(*(f"/keep?sid={one:032x}" for one in ids))


def list_of_known_titles(target):
    """A category's pages only list what the home page has listed."""
    titles = [f'<a href="/stuk/{n}">{prose(n, 3)[3:]}</a>' for n in range(LONG + 1)]
    if target == "/":
        return "".join(titles) + anchors("/keep/1")
    return titles[number(target)] + following(target, "/keep/{}") if "keep" in target else prose(target)


def orphans_behind_a_marked_index(target):
    """The index of all pages is one tool among endless others."""
    if target.startswith("/wiki/"):
        return prose(target) + anchors("/wiki/Keep", "/w?tool=1&of=0", "/w?list=1&from=0")
    if "list" in target:
        return NOINDEX + anchors(f"/wiki/Orphan_keep{number(target[-2:])}") + following(target[-2:], LIST)
    if "tool" in target:
        return NOINDEX + anchors(*(f"/w?tool=1&{word}=1" for word in prose(target, 2)[3:].split()))
    return prose(target) + anchors("/wiki/Home")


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
    "results_in_a_chain": (chain(results), LONG),
    "results_behind_lists": (listing(results), LONG),
    "results_among_teasers": (chain(lambda n: results(n) + teasers()), LONG),
    "results_marked_noindex": (chain(lambda n: NOINDEX + results(n)), LONG),
    "results_that_name_the_home_page": (chain(lambda n: "<link rel=canonical href=/>" + results(n)), LONG),
    "results_in_a_sidebar_layout": (chain(lambda n: f"<aside>{teasers()}</aside>{results(n)}"), LONG),
    "records_marked_noindex": (chain(lambda n: NOINDEX + results(n), "/keep?town=a&id={}"), LONG),
    "agendas_marked_noindex": (chain(lambda n: NOINDEX + agenda(n), "/keep?town=a&id={}"), LONG),
    "agendas_with_many_arguments": (chain(agenda, "/keep?a=b&c=d&e=f&id={}"), LONG),
    "votes": (chain(votes), LONG),
    "agendas": (chain(agenda), LONG),
    "agendas_among_teasers": (chain(lambda n: agenda(n) + teasers()), LONG),
    "tide_tables": (chain(lambda n: f"Hoogwater {n % 24}:{n * 7 % 60:02}, {n % 9}:{n * 11 % 60:02}"), LONG),
    "gallery_named_by_its_page": (gallery_named_by_its_page, LONG + 1),
    "stories_at_what_looks_like_a_session_id": (stories_at_what_looks_like_a_session_id, LONG),
    "list_of_known_titles": (list_of_known_titles, LONG),
    "orphans_behind_a_marked_index": (orphans_behind_a_marked_index, LONG + 1),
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
    "calendar_with_sentences_as_teasers": calendar_with(lambda *_: teasers()),
    "calendar_with_linked_teasers": calendar_with(
        lambda target, _: f'<a href="/">{random.Random(target).choice(TEASERS[:9])}</a>'
    ),
    "calendar_with_a_visitor_count": calendar_with(lambda *_: f"Gast {next(VISITORS)}"),
    "calendar_with_a_captcha": calendar_with(lambda _, chance: image(f"/{chance.getrandbits(64)}.gif")),
    "calendar_with_a_clock": calendar_with(lambda *_: time.strftime("Het is %H:%M:%S")),
    "calendar_with_a_like_button": calendar_with(
        lambda target, _: f'<iframe src="http://like.nl/a.gif?href=http://a.nl{target}"></iframe>'
    ),
    "calendar_in_japanese": calendar_with(lambda target, _: f"{2030 + number(target)}年1月"),
    "calendar_with_compact_dates": calendar_with(lambda target, _: f"{2030 + number(target) % 160}0105"),
    "results_past_their_end": calendar_with(
        lambda target, _: f"Resultaat {number(target) * 20 + 1} t/m {number(target) * 20 + 20} van 35"
    ),
    "marked_calendar_with_a_visitor_count": lambda target: (
        (f"{NOINDEX}Gast {next(VISITORS)}" if "?" in target else prose("home"))
        + anchors(f"/agenda?view=month&m={number(target) + 1}")
    ),
    "login_that_remembers_the_way_back": lambda target: (
        teasers() + anchors(*(f"/{page}?terug={quote(target, '')}" for page in ("inloggen", "registreren")))
    ),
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
    assert sum(visit.entry.role == PAGE for visit in run.visits) <= (15 if order == "dfs" else 7) * PATIENCE
    assert run.reasons
    assert all(reason.startswith("trap:") for reason in run.reasons.values())


# Order


def with_views(view):
    """Articles in a chain, each of which first links to another view of itself."""

    def site(target):
        if target.startswith("/stuk-") and target.endswith(".html"):
            name, n = target[1:-5], number(target)
            return prose(name) + view[0].format(name) + anchors(f"/stuk-over-{min(n + 1, LONG)}.html")
        if found := re.search(r"stuk-over-\d+", target):
            return view[1].format(found[0], prose(found[0]))
        return prose("home") + anchors("/stuk-over-1.html")

    return site


VIEWS = {
    "print": ('<a href="/print/{}">print</a>', "{1}"),
    "canonical": ('<a href="/{}?sort=up">sort</a>', "<link rel=canonical href=/{}.html>{}"),
    "nofollow": ('<a rel=nofollow href="/{}?reply=1">reply</a>', "{1}"),
    "history": ('<a href="/w?title={}&action=history">history</a>', NOINDEX + "No changes"),
}


@pytest.mark.parametrize("name", VIEWS)
def test_articles_come_before_the_other_views_of_them(name):
    pages = list(dict.fromkeys(crawl(with_views(VIEWS[name]), "dfs").pages))
    places = [place for place, url in enumerate(pages) if url.endswith(".html")]
    assert len(places) == LONG
    assert places[-1] < LONG + 5


@pytest.mark.parametrize(("name", "is_cut"), [(name, name != "print") for name in VIEWS])
def test_a_view_that_articles_link_to_is_cut_only_if_the_site_marks_it(name, is_cut):
    reasons = crawl(with_views(VIEWS[name]), "dfs").reasons.values()
    assert len(reasons) >= LONG - PATIENCE if is_cut else not reasons
    assert all(reason.startswith("trap:marked:") for reason in reasons)


def test_a_signed_link_goes_first():
    signed = "/a.pdf?Expires=1900000000&Signature=c2lnbmVk"

    def site(target):
        return prose(target) + (anchors("/een", "/twee", signed) if target == "/" else "")

    assert crawl(site, "bfs").pages[1] == f"http://a.nl{signed}"


def test_a_signed_link_is_not_delayed_by_its_shape():
    def site(target):
        if ".pdf" in target:
            return file("the same form")
        signed = f"/{number(target)}.pdf?Expires=1900000000&Signature=c2lnbmVk"
        return prose(target) + anchors(signed) + following(target)

    assert [".pdf" in url for url in crawl(site, "dfs").pages[:20]] == [False, True] * 10


@pytest.mark.parametrize("noise", [str, teasers])
def test_a_calendar_ends_however_much_text_stands_around_it(noise):
    run = crawl(lambda target: prose("", 700) + noise() + anchors(f"/week/{number(target) + 1}"), "dfs")
    assert len(run.pages) <= 15 * PATIENCE
    assert list(run.reasons.values()) == ["trap:nothing-new:/week/N"]
