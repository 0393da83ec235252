"""Finds a crawl's files, and reads what its folder says of it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from archiver.collection.layout import Collection
from archiver.crawls.folder import (
    LOG,
    STATE,
    crawls_of,
    is_imported_crawl,
    runs_of,
    state_of,
    summary_of,
    worker_locks,
)
from archiver.crawls.losses import describe_missing_part
from archiver.errors import ArchiverError, did_you_mean

REFRESH = "refresh"


@dataclass(frozen=True)
class CountedCrawl:
    name: str
    folder: Path
    is_imported: bool
    links: list[Path]
    open_warcs: int  # these have no link records yet
    spider: str | None
    part: str  # why this is not the whole crawl, if so
    has_workers: bool  # they run, or they crashed
    run_starts: list[float]
    link_kinds: list[str] | str  # those followed, or "all"
    summary: dict[str, Any]

    @property
    def log(self) -> Path:
        return self.folder / LOG


def find_crawl(path: Path, name: str | None = None) -> tuple[CountedCrawl, list[str]]:
    """The named or else the latest crawl, and the names of the others. `path` may be a crawl's folder."""
    if name is None and any(path.joinpath(file).is_file() for file in (LOG, STATE)):
        path, name = path.resolve().parent.parent, path.resolve().name
    collection = Collection.open(path)
    folders = crawls_of(collection, LOG) + list(filter(is_imported_crawl, crawls_of(collection)))
    folders.sort(key=lambda folder: str(state_of(folder).get("started", "")))
    if not (names := [folder.name for folder in folders]):
        raise ArchiverError(f"{collection.root} has no crawl with a {LOG}")
    if name is not None and name not in names:
        raise ArchiverError(f"{collection.root} has no crawl {name}{did_you_mean(name, names)}")
    chosen = name or names[-1]
    try:
        return _files_of(collection, chosen), [other for other in names if other != chosen]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ArchiverError(f"a JSON file in {collection.crawl_dir(chosen)} is damaged: {error}") from error


def _files_of(collection: Collection, name: str) -> CountedCrawl:
    folder = collection.crawl_dir(name)
    job, runs = state_of(folder).get("job", {}), runs_of(folder)
    # A WARC is sealed after its lines are logged, so a log that is read later covers these files.
    open_warcs = collection.open_warcs(name)
    links = [collection.links_path(warc) for warc in collection.sealed_warcs(name)]
    return CountedCrawl(
        name=name,
        folder=folder,
        is_imported=is_imported_crawl(folder),
        links=[path for path in links if path.is_file()],
        open_warcs=len(open_warcs),
        spider=job.get("spider"),
        part=describe_missing_part(folder),
        has_workers=bool(worker_locks(folder)),
        run_starts=sorted({datetime.fromisoformat(run["started"]).timestamp() for run in runs}),
        link_kinds=(runs or [{}])[-1].get("link_kinds", "all"),
        summary=summary_of(folder),
    )
