"""Takes the census of a crawl, as one JSON document."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from archiver.analysis.census import imported
from archiver.analysis.census.coverage import describe_coverage, pages_by_tld, shares_of, tld_table
from archiver.analysis.census.crawls import CountedCrawl, find_crawl
from archiver.analysis.census.extrapolation import DEFAULT_RATIOS, check_ratios, extrapolate
from archiver.analysis.census.funnel import check_funnel, count_funnel, frontier_totals
from archiver.analysis.census.objects import describe_objects, describe_servers
from archiver.analysis.census.rates import describe_rates
from archiver.analysis.census.reference import read_reference
from archiver.analysis.census.tables import load_links, load_log
from archiver.analysis.database import DEFAULT_MEMORY, Database, one, open_database
from archiver.collection.access import Access
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.report.figures import ratio
from archiver.terminal import counted


def take_census(
    collection: Path,
    crawl: str | None = None,
    *,
    compare: Sequence[str] = (),
    ratios: Sequence[float] = DEFAULT_RATIOS,
    memory: int = DEFAULT_MEMORY,
    spill: Path | None = None,
) -> dict[str, Any]:
    """Each of `compare` is another crawl of the collection, a collection, a crawl's folder, or a table."""
    check_ratios(ratios)
    files, other_crawls = find_crawl(collection, crawl)
    with open_database(memory, spill) as db:
        compared: dict[str, dict[str, float]] = {}
        for what in dict.fromkeys(compare):
            path = files.log.parent.with_name(what) if what in (files.name, *other_crawls) else Path(what)
            for name, shares in _shares_in(db, path.expanduser(), spill).items():
                compared[f"{name} ({what})" if name in compared else name] = shares
        unreadable = _load(db, files, spill)
        load_links(db, files)
        census = (_count_imported(db) if files.is_imported else _count(db, files)) | _cover(
            db, files, compared
        )
        db.execute("DROP TABLE log; DROP TABLE IF EXISTS urls; DROP TABLE captures")
        census["extrapolation"] = extrapolate(
            db,
            files.links,
            pages=census["crawled"]["pages"],
            seconds=census["time"]["seconds"] if census["time"] else 0,
            ratios=ratios,
        )
    notes = list(_notes(files, census, unreadable, [] if crawl else other_crawls))
    return {"crawl": files.name, "spider": files.spider, "notes": notes, **census}


def _load(db: Database, crawl: CountedCrawl, spill: Path | None) -> int:
    if not crawl.is_imported:
        return load_log(db, crawl.log)
    with imported.log_of_captures(Collection(crawl.folder.parents[1]), crawl.name, spill) as log:
        return load_log(db, log)


def _shares_in(db: Database, path: Path, spill: Path | None) -> dict[str, dict[str, float]]:
    if not path.exists():
        raise ArchiverError(f"--compare: {path} is no crawl of this collection, and no file or folder")
    if not path.is_dir():
        return read_reference(path)
    other, _ = find_crawl(path)
    _load(db, other, spill)
    return {other.name: shares_of(pages_by_tld(db))}


def _count(db: Database, files: CountedCrawl) -> dict[str, Any]:
    totals = frontier_totals(db, files)
    funnel = count_funnel(db, files, totals["pending"] if totals else None)
    time = describe_rates(db, files.run_starts)
    links_on_pages = one(db, "SELECT avg(coalesce(valid + invalid + not_http, 0)) FROM log WHERE is_page")
    return {
        "state": files.summary["state"] if totals else "unfinished",
        "funnel": funnel,
        "checks": check_funnel(db, funnel, totals),
        "parameters": {
            "D": funnel["downloads"],
            "q": ratio(funnel["html_200"], funnel["downloads"]),
            "l": links_on_pages,
            "p": ratio(funnel["new"], funnel["new"] + funnel["seen_before"]),
            "S": ratio(funnel["downloads"], time["seconds"]),
        },
        **describe_objects(db),
        **describe_servers(db),
        "time": time,
    }


def _count_imported(db: Database) -> dict[str, Any]:
    """What only a crawler's log could tell is None."""
    downloads, pages = (
        one(db, f"SELECT count(*) FROM log WHERE {kind}") for kind in ("is_download", "is_page")
    )
    return {
        "state": "imported",
        **dict.fromkeys(("funnel", "checks", "time")),
        "parameters": {"D": downloads, "q": ratio(pages, downloads), "l": None, "p": None, "S": None},
        **describe_objects(db) | {"depth": None},
        **describe_servers(db) | {"dns": None, "origins_that_disallowed": None},
    }


def _cover(db: Database, files: CountedCrawl, compared: dict[str, dict[str, float]]) -> dict[str, Any]:
    return {
        **describe_coverage(db, Access.around(files.log)),
        "tlds": tld_table(pages_by_tld(db), compared),
        "compared": list(compared),
    }


def _notes(files: CountedCrawl, census: dict[str, Any], unreadable: int, others: list[str]) -> Iterator[str]:
    """What the figures leave out."""
    funnel = census["funnel"]
    if others:
        yield f"The collection has {counted(len(others), 'other crawl')}, such as {others[-1]}: see --crawl."
    if files.is_imported:
        yield imported.NOTE
        return
    if files.part:
        yield f"The figures are of a part, as {files.part}."
    if files.has_workers:
        yield "The crawl is running, or it crashed. What it has not committed to its log is left out."
    if files.open_warcs:
        yield (
            f"{counted(files.open_warcs, 'open WARC')} without link records yet: the graphs, p and the "
            "extrapolation lack those links, and the funnel lacks the pending URLs that they lead to."
        )
    elif funnel["without_records"]:
        why = "pages were not stored" if funnel["not_stored"] else "records are gone: run `archiver repair`"
        yield f"The graphs and p lack {counted(funnel['without_records'], 'link')}, whose {why}."
    if funnel["pending_unnamed"] is None:
        yield "No summary covers the whole log, so pending seeds and sitemaps are left out."
    if unreadable:
        yield f"Left out {counted(unreadable, 'unreadable line')} of crawl.log."
