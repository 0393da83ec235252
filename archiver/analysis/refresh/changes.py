"""How a collection's pages change: intervals, lifetimes, the Poisson model, and two harvests compared."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from archiver.collection.access import Access
from archiver.collection.indexes.catalog import Catalog, Visit
from archiver.collection.layout import Collection, crawl_of
from archiver.collection.statuses import is_failure
from archiver.crawls.folder import crawls_of, patched_by
from archiver.errors import ArchiverError, did_you_mean
from archiver.frontier.entry import PAGE
from archiver.refresh.elsewhere import WholeCatalog
from archiver.refresh.history import DAY, KnownPage, by_url, load_history, observe
from archiver.refresh.rates import estimate_rates
from archiver.refresh.state import RefreshState
from archiver.refresh.versions import MISSING, Versions

SPANS = {  # upper bounds in days, as in Cho and Garcia-Molina (2000)
    "up to a day": 1,
    "up to a week": 7,
    "up to a month": 30,
    "up to four months": 120,
    "longer": math.inf,
}
CHANCES = (0.1, 0.3, 0.5, 0.7, 0.9, 1.0)
LEAST_FOR_FIT = 4  # intervals of one page
BUSIEST_SHOWN = 10


def report_changes(collection: Collection, between: tuple[str, str] | None = None) -> dict[str, Any]:
    """Without `between`, the last two crawls are compared. The statistics are of pages, not of embeds."""
    access = Access.of(collection)
    history = load_history(
        collection,
        lambda page: page.role in (PAGE, "") and page.first_seen is not None and not access.hides(page.url),
    )
    pages = [*history.pages, *history.retired]
    with closing(WholeCatalog(collection)) as catalog, closing(RefreshState(collection)) as refresh_state:
        patched = _patched(collection)
        ends = {name: end for name, end in _ends(catalog).items() if name not in patched}
        between = between and (patched.get(between[0], between[0]), patched.get(between[1], between[1]))
        if not ends:
            raise ArchiverError(f"{collection.root} has no captures")
        for name in between or ():
            if name not in ends:
                raise ArchiverError(f"no crawl {name} has captures here{did_you_mean(name, ends)}")
        if between and between[0] == between[1]:
            raise ArchiverError("--between needs two different crawls")
        pair = sorted(between or ends, key=ends.__getitem__)[-2:]
        versions = Versions(collection, catalog, refresh_state)
        comparison = _compare(catalog, versions, pair, ends[pair[0]], patched, access) if pair[1:] else None
    return {
        "pages": len(pages),
        "retired": len(history.retired),
        "change_intervals": _change_intervals(pages),
        "lifetimes": _lifetimes(pages),
        "poisson": _poisson_fit(pages),
        "between": comparison,
    }


def _histogram(days: Iterable[float]) -> dict[str, int]:
    counts = Counter(next(name for name, most in SPANS.items() if span <= most) for span in days)
    return {name: counts[name] for name in SPANS}


def _change_intervals(pages: Sequence[KnownPage]) -> dict[str, Any]:
    """The time watched, over the changes seen. Visits cannot show an interval shorter than their own."""
    means = sorted(
        (sum(days for days, _ in page.intervals) / changes, page.url, changes, len(page.intervals) + 1)
        for page in pages
        if (changes := sum(changed for _, changed in page.intervals))
    )
    once = sum(not page.intervals for page in pages)
    return {
        "seen_once": once,
        "never_changed": len(pages) - once - len(means),
        "changed": _histogram(days for days, *_ in means),
        "busiest": [
            {"url": url, "days": days, "changes": changes, "visits": visits}
            for days, url, changes, visits in means[:BUSIEST_SHOWN]
        ],
    }


def _lifetimes(pages: Sequence[KnownPage]) -> dict[str, Any]:
    """From the first sight to the last, so a page that is still there has lived at least that long."""

    def spans(are_gone: bool) -> dict[str, int]:
        chosen = (page for page in pages if (page.state == "gone") == are_gone)
        return _histogram(((page.last_seen or 0) - (page.first_seen or 0)) / DAY for page in chosen)

    return {"gone": spans(True), "still_there": spans(False)}


def _poisson_fit(pages: Sequence[KnownPage]) -> dict[str, Any] | None:
    """Rates from each page's earlier intervals foretell its later ones, which they have not seen."""
    pages = [page for page in pages if len(page.intervals) >= LEAST_FOR_FIT]
    if not pages:
        return None
    earlier = observe([page._replace(intervals=page.intervals[: len(page.intervals) // 2]) for page in pages])
    later = observe([page._replace(intervals=page.intervals[len(page.intervals) // 2 :]) for page in pages])
    chances = -np.expm1(-estimate_rates(earlier)[later.pages] * later.intervals)
    classes = np.searchsorted(CHANCES, chances)
    rows = [
        {
            "chance_up_to": CHANCES[number],
            "intervals": int((classes == number).sum()),
            "expected": float(chances[classes == number].sum()),
            "observed": int(later.changed[classes == number].sum()),
        }
        for number in np.unique(classes)
    ]
    error = sum(abs(row["expected"] - row["observed"]) for row in rows) / len(chances)
    return {"pages": len(pages), "intervals": len(chances), "error": error, "classes": rows}


def _crawl_of(visit: Visit) -> str:
    return crawl_of(visit.warc) or visit.warc


def _patched(collection: Collection) -> dict[str, str]:
    """For each patch its harvest, whose captures it adds to."""
    return {folder.name: harvest for folder in crawls_of(collection) if (harvest := patched_by(folder))}


def _ends(catalog: Catalog) -> dict[str, int]:
    ends: dict[str, int] = {}
    for visit in catalog.visits():
        crawl = _crawl_of(visit)
        ends[crawl] = max(visit.micros, ends.get(crawl, 0))
    return ends


def _compare(
    catalog: Catalog, versions: Versions, pair: list[str], end: int, patched: dict[str, str], access: Access
) -> dict[str, Any]:
    """A refresh visits only some URLs, so for the others the capture before the first crawl stands in."""

    def harvest_of(visit: Visit) -> str:
        return patched.get(crawl := _crawl_of(visit), crawl)

    first, second = pair
    found: dict[str, list[str]] = {name: [] for name in ("new", "changed", "gone", "not_seen")}
    unchanged = 0
    for visits in by_url(catalog):
        if access.hides(visits[0].url):
            continue
        visits = [visit for visit in visits if not is_failure(visit.status)]
        ours, after = ([visit for visit in visits if harvest_of(visit) == name] for name in (first, second))
        before = ours or [visit for visit in visits if visit.micros <= end and harvest_of(visit) != second]
        was_there = bool(before) and before[-1].status not in MISSING
        if not after:
            if ours and was_there:
                found["not_seen"].append(ours[-1].url)
        elif after[-1].status in MISSING:
            if was_there:
                found["gone"].append(after[-1].url)
        elif not was_there:
            found["new"].append(after[-1].url)
        elif versions.differ(before[-1], after[-1]):
            found["changed"].append(after[-1].url)
        else:
            unchanged += 1
    return {"first": first, "second": second, **found, "unchanged": unchanged}
