"""What a crawl that ended early had still to fetch. The link records tell, even when its frontier is gone."""

from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path

from archiver.collection.crawl_files import (
    LOG,
    has_older_rules,
    state_of,
    summary_of,
)
from archiver.collection.crawl_log import read_fields
from archiver.collection.link_files import link_rows
from archiver.collection.losses import ELSEWHERE
from archiver.crawls.control import Steering, recorded
from archiver.curation.qa.fates import MISSING, NEVER_REACHED
from archiver.curation.qa.holdings import Fate, Holdings
from archiver.frontier import reasons
from archiver.frontier.entry import PAGE, ROBOTS, Entry
from archiver.frontier.signs import is_guess
from archiver.policies.leads import leads_of
from archiver.policies.scope import Scope
from archiver.seeds import Seed, read_seeds
from archiver.web.link import SITEMAP, Link
from archiver.web.robots import parse_robots
from archiver.web.urls import host_of, origin_of

REMEMBERED = 100_000
_LIFTED = (reasons.DEPTH, reasons.QUOTA)


def add_unreached(holdings: Holdings, scope: Scope) -> None:
    harvest = holdings.harvest
    if harvest.is_refresh:
        return
    for lead in _leads(holdings, scope):
        fate = Fate(lead.url, lead.role, lead.path, lead.via, lead.seed, MISSING, NEVER_REACHED)
        holdings.add([fate])


def _leads(holdings: Holdings, scope: Scope) -> Iterator[Entry]:
    harvest = holdings.harvest
    for crawl in filter(_ended_early, harvest.crawls):
        for lead in chain(_linked(holdings, crawl), _named_in_robots(holdings, crawl)):
            is_wanted = harvest.wants_whole_sites or lead.role != PAGE or lead.path.endswith("R")
            if is_wanted and not is_guess(lead.path) and scope.decide(lead)[0]:
                yield lead
    yield from (Fate(url, PAGE, "", "", url, "", "").lead() for url in _seeds(holdings, scope))


def _seeds(holdings: Holdings, scope: Scope) -> Iterator[str]:
    """A broad crawl's scope does not keep its seeds, so the commands and the list are read as well."""
    yield from (url for url in scope.index.seeds if not holdings.end_of_seed(url))
    for added in Steering(recorded(holdings.harvest.folder)).seeds:  # perhaps after the crawl had finished
        end = holdings.end_of_seed(added.url)
        # A limit that kept it out as a link need not hold for a seed.
        if not end or (end.path.strip("R") and reasons.cause_of(end.reason) in _LIFTED):
            yield added.url
    if not _ended_early(holdings.harvest.folder):
        return
    chosen, copy = holdings.harvest.job.get("frequency"), holdings.harvest.record.copy("seeds")
    for seed in read_seeds(copy, is_stored=has_older_rules(copy)) if copy else ():
        if (
            isinstance(seed, Seed)
            and (not chosen or seed.frequency in chosen)
            and not holdings.end_of_seed(seed.url)
        ):
            yield seed.url


def _ended_early(crawl: Path) -> bool:
    """Or has lost a machine's part, which leaves the same traces."""
    state = state_of(crawl)
    is_finished = state.get("finished") and summary_of(crawl).get("stop_reason") == "finished"
    return not is_finished or bool(state.get(ELSEWHERE))


def _named_in_robots(holdings: Holdings, crawl: Path) -> Iterator[Entry]:
    """Sitemaps of which the logs say nothing. A robots.txt has no link records."""
    harvest = holdings.harvest
    if not harvest.wants_whole_sites or (harvest.kinds is not None and SITEMAP not in harvest.kinds):
        return
    for _, code, _, url, path, via, _, _, _, _, seed, _ in read_fields(crawl / LOG):
        if code in ("200", "304") and path.rstrip("R").endswith("P"):
            read = harvest.bodies.read(url, always=True)
            named = parse_robots(read[1], url).sitemaps if read else ()
            prerequisite = Entry(url, host_of(url), ROBOTS, path, via, "" if seed == "-" else seed)
            for lead in leads_of(
                prerequisite, (Link(one, SITEMAP) for one in named if not holdings.get(one))
            ):
                lead.note("sites", [origin_of(one) for one in (url, via) if "://" in one])
                yield lead


def _linked(holdings: Holdings, crawl: Path) -> Iterator[Entry]:
    """Leads to URLs of which the logs say nothing."""
    harvest = holdings.harvest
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
                if holdings.get(url):
                    seen.add(url)
                else:
                    links.append(Link(url, kind))
            if links and (page := holdings.get(source)):
                yield from leads_of(page.lead(), links)
