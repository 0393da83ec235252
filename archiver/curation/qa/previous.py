"""What earlier harvests got of each seed."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from archiver.crawls.folder import crawls_of, state_of, summary_of
from archiver.crawls.gaps.results import UrlResults
from archiver.crawls.recorded import RecordedCrawl
from archiver.errors import ArchiverError


@dataclass
class Totals:
    crawl: str
    urls: int = 0
    bytes: int | None = 0  # None if the original of a 304 is in no log
    errors: int = 0


def totals_of(results: UrlResults, seeds: Collection[str]) -> Iterator[tuple[str, Totals]]:
    for seed, urls, size, unsized, errors in results.totals(seeds):
        yield seed, Totals(results.harvest.name, urls, None if unsized else int(size), errors)


class Previous:
    """The harvest that is named, or else this spider's finished ones, latest first. Close it after use."""

    def __init__(self, harvest: RecordedCrawl, name: str | None) -> None:
        self._collection = harvest.collection
        self._results: dict[Path, UrlResults] = {}
        self._listed: dict[Path, set[str] | None] = {}  # None if it may have any seed
        if name:
            if (named := RecordedCrawl.pick(harvest.collection, name)).name == harvest.name:
                raise ArchiverError(f"--previous {name} is the harvest being checked: name another")
            self._crawls, self._listed[named.folder] = [named.folder], None
            return
        crawls = crawls_of(harvest.collection)
        self._crawls = [
            crawl
            for crawl in (() if harvest.is_refresh else reversed(crawls[: crawls.index(harvest.folder)]))
            if (state := state_of(crawl))["finished"] and state["job"]["spider"] == harvest.job["spider"]
        ]

    @property
    def exists(self) -> bool:
        return bool(self._crawls)

    def of(self, seeds: Collection[str]) -> dict[str, Totals]:
        found: dict[str, Totals] = {}
        wanted = set(seeds)
        for crawl in self._crawls:
            if wanted and self._may_have(crawl, wanted):
                if crawl not in self._results:
                    self._results[crawl] = UrlResults(RecordedCrawl(self._collection, crawl))
                found.update(totals_of(self._results[crawl], wanted))
                wanted -= found.keys()
        return found

    def close(self) -> None:
        for results in self._results.values():
            results.close()

    def _may_have(self, crawl: Path, wanted: set[str]) -> bool:
        if crawl not in self._listed:
            summary = summary_of(crawl)
            urls = {seed["url"] for seed in summary.get("seeds", ())}
            self._listed[crawl] = urls if urls and len(urls) == summary["totals"]["seeds"] else None
        listed = self._listed[crawl]
        return listed is None or not wanted.isdisjoint(listed)
