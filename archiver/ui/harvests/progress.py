"""How far a harvest has come: in all, by seed or domain, and what its slowest hosts wait for."""

import asyncio
from collections import Counter
from pathlib import Path
from typing import Any

from django.http import HttpResponse
from django.template.defaultfilters import floatformat
from django.utils.translation import gettext_lazy as _

from archiver.collection.access import TAKEDOWNS
from archiver.crawls.folder import state_of
from archiver.crawls.outcomes.verdict import SOUND
from archiver.crawls.report.focus import focus_sections
from archiver.curation.status.document import status_of
from archiver.curation.status.domains import domains_of
from archiver.curation.status.view import FAR_OFF
from archiver.report.model import Figures, Plot, Table
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.formats import duration
from archiver.ui.base.paging import page_of
from archiver.ui.harvests.models import Harvest, Kind
from archiver.ui.harvests.pages import active_folder, changed_at, harvest_at, has_crawl, reading_of, show

Row = dict[str, Any]

BEST_PAGES = 10
DISK_WARNING = 24 * 3600
GROUPS = {"busy": _("Still to do"), "attention": _("To look at"), "done": _("Done")}
WAITS = {
    "browser": _("Its pages wait for their turn in the browser."),
    "paused": _("The harvest is paused."),
    "outage": _("The archive's network seems to be down."),
    "dns": _("Its address is being looked up."),
    "dns-failed": _("Its address could not be found, and is looked up again later."),
    "robots": _("Its rules for crawlers (robots.txt) are being fetched."),
    "robots-failed": _(
        "Its rules for crawlers (robots.txt) could not be fetched, and are tried again later."
    ),
    "refusals": _("It refuses the crawler, which tries again later."),
    "back-off": _("It was busy or did not answer, so it is given a rest."),
    "address": _("Its server gets only so many requests, for all of its sites together."),
    "budget": _("It has had its share for now, so other domains go first."),
    "turn": _("It is fetched as fast as it answers."),
    "delay": _("The usual pause of %(pause)s between requests."),
    "seed-delay": _("The site's own pause of %(pause)s between requests."),
    "control": _("A curator set a pause of %(pause)s between requests."),
    "crawl-delay": _("Its owner asks for a pause of %(pause)s between requests."),
    "slow-answers": _("It answers slowly, so it gets %(pause)s of rest between requests."),
}


@requires(Role.CURATOR)
def progress(request: Request, pk: int) -> HttpResponse:
    harvest = harvest_at(pk)
    by_domain = harvest.kind in (Kind.NATIONAL, Kind.FOCUSED)
    if not has_crawl(harvest):
        about = state_of(harvest.folder).get("imported") if harvest.kind == Kind.IMPORTED else None
        return show(request, harvest, "progress", imported=about, by_domain=by_domain)
    folder, words = active_folder(harvest), request.GET.get("q", "").strip().lower()
    readings = [reading_of(harvest, folder, "status", lambda: _status(folder))]
    status, topic = readings[0].value, None
    rows, is_whole = status["seeds"] if status else [], True
    if by_domain:
        readings.append(reading_of(harvest, folder, ("domains", words), lambda: _domains(folder, words)))
        rows, is_whole = readings[-1].value or ([], True)
    if harvest.kind == Kind.FOCUSED:
        what = "topic", changed_at(harvest.root / TAKEDOWNS)
        readings.append(reading_of(harvest, harvest.folder, what, lambda: _topic(harvest.folder)))
        topic = readings[-1].value
    rows = [row for row in rows if words in row["name"].lower()]
    counts, group = Counter(row["group"] for row in rows), request.GET.get("show", "")
    page = page_of(request, [row for row in rows if group not in GROUPS or row["group"] == group])
    return show(
        request,
        harvest,
        "progress",
        *readings,
        status=status,
        is_patch=folder != harvest.folder,
        hosts=[host | {"why": _why(host)} for host in status["slowest_hosts"]] if status else [],
        topic=topic,
        by_domain=by_domain,
        is_whole=is_whole,
        groups=[(name, label, counts[name]) for name, label in GROUPS.items()],
        group=group if group in GROUPS else "",
        count=len(rows),
        page=page,
        rows=_linked(harvest, list(page)),
    )


def _status(folder: Path) -> Row:
    status = asyncio.run(status_of(folder.parents[1], folder.name))
    totals, left, rate = status["totals"], status["disk"]["seconds_left"], status["rates"]["recent"]
    return status | {
        "seeds": [_row(seed["url"], seed) for seed in status["seeds"]],
        "failed": sum(totals["failed"].values()),
        "kept_out": sum(totals["skipped"].values()),
        "known": totals["urls"] + totals["pending"],
        "per_minute": rate and round(60 * rate["urls_per_second"]),
        "disk_full_in": left if left is not None and left < FAR_OFF else None,
        "is_disk_short": left is not None and left < DISK_WARNING,
    }


def _domains(folder: Path, words: str) -> tuple[list[Row], bool]:
    domains, is_whole = asyncio.run(domains_of(folder.parents[1], folder.name, words))
    return [_row(domain["domain"], domain) for domain in domains], is_whole


def _row(name: str, facts: Row) -> Row:
    outcome = facts["outcome"]
    group = "busy" if outcome == "pending" else "done" if outcome in SOUND else "attention"
    kept = {key: facts[key] for key in ("outcome", "finding", "pages", "bytes", "pending")}
    return kept | {"name": name, "group": group}


def _linked(harvest: Harvest, rows: list[Row]) -> list[Row]:
    names = [row["name"] for row in rows]
    sites = {site.url: site for site in harvest.collection.sites.filter(url__in=names)}
    results = dict(harvest.results.filter(seed__in=names).values_list("seed", "pk"))
    return [row | {"site": sites.get(row["name"]), "result": results.get(row["name"])} for row in rows]


def _why(host: Row) -> str:
    pause = duration(host["pause"]) if host["pause"] >= 10 else f"{floatformat(host['pause'], -2)}\xa0s"
    return " ".join(WAITS[cause] % {"pause": pause} for cause in host["causes"])


def _topic(folder: Path) -> Row | None:
    """The figures of the crawl's report."""
    blocks = [block for section in focus_sections(folder) for block in section.blocks]
    if not blocks:
        return None
    judged, relevant, rate = next(block for block in blocks if isinstance(block, Figures)).figures[:3]
    named = {block.name: block for block in blocks if isinstance(block, Table | Plot)}
    best, plot = named["best_pages"], named["harvest"]
    assert isinstance(best, Table) and isinstance(plot, Plot)
    return {
        "judged": judged.value,
        "relevant": relevant.value,
        "rate": rate.value,
        "lately": plot.series[-1].points[-1][1],
        "best": best.rows[:BEST_PAGES],
    }
