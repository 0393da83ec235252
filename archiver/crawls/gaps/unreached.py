"""What a crawl that ended early had still to fetch. The link records tell, even when its frontier is gone."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, filterfalse, groupby
from operator import itemgetter
from pathlib import Path

from archiver.collection.indexes.link_files import link_rows
from archiver.crawls.control import Steering, read_commands
from archiver.crawls.folder import LOG, has_finished, state_of
from archiver.crawls.gaps.results import UrlResult, UrlResults
from archiver.crawls.gaps.states import MISSING, NEVER_REACHED
from archiver.crawls.log import read_fields
from archiver.crawls.losses import ELSEWHERE
from archiver.frontier import keys, reasons
from archiver.frontier.entry import EMBED, PAGE, ROBOTS, Entry, is_guess
from archiver.policies.leads import leads_of
from archiver.policies.scope import Scope
from archiver.web.link import SITEMAP, Link
from archiver.web.robots import parse_robots
from archiver.web.urls import host_of, origin_of

REMEMBERED = 100_000
_LIFTED = (reasons.DEPTH, reasons.QUOTA)

Sift = Callable[[Iterable[str]], Iterator[str]]


def add_unreached(
    results: UrlResults, scope: Scope, sift: Sift = iter, is_finished: Callable[[str], bool] | None = None
) -> None:
    """`sift` may leave out some of the seeds.

    The pages and sitemaps that a seed which `is_finished` leads to are another site's, and are left to that.
    """
    harvest = results.harvest
    if harvest.is_refresh:
        return
    for lead in _leads(results, scope, sift):
        if is_finished and lead.role != EMBED and lead.path.endswith(("L", "M")) and is_finished(lead.seed):
            continue
        result = UrlResult(lead.url, lead.role, lead.path, lead.via, lead.seed, MISSING, NEVER_REACHED)
        results.add([result])


def _leads(results: UrlResults, scope: Scope, sift: Sift) -> Iterator[Entry]:
    harvest = results.harvest
    for crawl in filter(_ended_early, harvest.crawls):
        for lead in chain(_linked(results, crawl), _named_in_robots(results, crawl)):
            is_wanted = harvest.wants_whole_sites or lead.role != PAGE or lead.path.endswith("R")
            if is_wanted and not is_guess(lead.path) and scope.decide(lead)[0]:
                yield lead
    yield from (UrlResult(url, PAGE, "", "", url, "", "").lead() for url in _seeds(results, scope, sift))


def _seeds(results: UrlResults, scope: Scope, sift: Sift) -> Iterator[str]:
    """A broad crawl's scope does not keep its seeds, so the commands and the list are read as well."""
    for added in Steering(
        read_commands(results.harvest.folder)
    ).seeds:  # perhaps after the crawl had finished
        end = results.end_of_seed(added.url)
        # A limit that kept it out as a link need not hold for a seed.
        if not end or (end.path.strip("R") and reasons.cause_of(end.reason) in _LIFTED):
            yield added.url
    seeds: Iterable[str] = scope.index.seeds
    if not scope.is_selective and _ended_early(results.harvest.folder):
        seeds = chain(seeds, filterfalse(scope.index.seeds.__contains__, results.harvest.record.seed_urls()))
    yield from filterfalse(results.end_of_seed, sift(seeds))


def _ended_early(crawl: Path) -> bool:
    """Or has lost a machine's part, which leaves the same traces."""
    return not has_finished(crawl) or bool(state_of(crawl).get(ELSEWHERE))


def _named_in_robots(results: UrlResults, crawl: Path) -> Iterator[Entry]:
    """Sitemaps of which the logs say nothing. A robots.txt has no link records."""
    harvest = results.harvest
    if not harvest.wants_whole_sites or (harvest.kinds is not None and SITEMAP not in harvest.kinds):
        return
    for _, code, _, url, path, via, _, _, _, _, seed, _ in read_fields(crawl / LOG):
        if code in ("200", "304") and path.rstrip("R").endswith("P"):
            read = harvest.bodies.read(url, always=True)
            named = parse_robots(read[1], url).sitemaps if read else ()
            prerequisite = Entry(url, host_of(url), ROBOTS, path, via, "" if seed == "-" else seed)
            for lead in leads_of(prerequisite, (Link(one, SITEMAP) for one in named if not results.get(one))):
                lead.set(keys.SITES, [origin_of(one) for one in (url, via) if "://" in one])
                yield lead


def _linked(results: UrlResults, crawl: Path) -> Iterator[Entry]:
    """Leads to URLs of which the logs say nothing."""
    harvest = results.harvest
    kinds = harvest.kinds
    for warc in harvest.collection.sealed_warcs(crawl.name):
        seen: set[str] = set()  # most links are a site's menu
        for source, rows in groupby(link_rows(harvest.collection, warc), itemgetter(0)):
            if len(seen) > REMEMBERED:
                seen.clear()
            links = []
            for _, url, _, kind, _, _ in rows:
                if url in seen or (kinds is not None and kind not in kinds):
                    continue
                if results.get(url):
                    seen.add(url)
                else:
                    links.append(Link(url, kind))
            if links and (page := results.get(source)):
                yield from leads_of(page.lead(), links)
