"""A crawl's folder: what its files are called, and how they are read, locked and written."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from filecmp import cmp
from itertools import count, islice
from pathlib import Path
from typing import IO, Any

from archiver.collection.layout import Collection
from archiver.collection.times import utc_now
from archiver.errors import ArchiverError
from archiver.files import is_locked, replacing, try_lock, write_json
from archiver.formats import read_document

FORMAT_VERSION = 1  # of crawl.json, settings.json, summary.json, unfinished.txt and list-cache.json
SHARED_EXCLUSIONS = "shared_exclusions"  # a key of the state
SEED_RULES = 3  # goes up when a kind of line becomes a reason for rejection
STATE = "crawl.json"
SETTINGS = "settings.json"
SUMMARY = "summary.json"
CONTROL = "control.json"
LOG = "crawl.log"
DOMAINS = "domains.csv"
REMAINING = "remaining.csv"
UNQUEUED_SEEDS = "unqueued.txt"
UNFINISHED = "unfinished.txt"
LIST_CACHE = "list-cache.json"
LIST_SEEDS = "list-cache.sqlite"
LIST_LINES = "list-cache.txt"
FRONTIER = "frontier.sqlite"
WORKER_LOCK = ".worker"
MERGED = "merged"  # the store of a merged crawl. No job has it, so none can continue that crawl
IMPORTED_JOB = {"spider": "import", "store": "imported"}  # of a harvest that another tool made


def crawls_of(collection: Collection, having: str = STATE) -> list[Path]:
    """The folders of the crawls that have this file, oldest first."""
    folders = (path.parent for path in collection.crawls.glob(f"*/{having}"))
    return sorted(folders, key=_by_start)


def _by_start(folder: Path) -> tuple[str, str]:
    return str(state_of(folder).get("started", "")), folder.name


def worker_locks(folder: Path) -> list[Path]:
    """A worker holds its file locked while it lives, and removes it when it leaves in good order."""
    return sorted(folder.glob(f"*{WORKER_LOCK}"))


def is_running(folder: Path) -> bool:
    """Whether a worker on this machine runs it. The crawl's own lock is left alone, as a start needs it."""
    return any(map(is_locked, worker_locks(folder)))


def state_of(folder: Path) -> dict[str, Any]:
    return read_document(folder / STATE, FORMAT_VERSION)


def job_of(folder: Path) -> dict[str, Any]:
    """What makes two commands the same crawl: its spider, seed list and store."""
    return dict(state_of(folder).get("job", {}))


def is_imported_crawl(folder: Path) -> bool:
    """Its folder has only crawl.json: seeds, settings and failures are not known."""
    return "imported" in state_of(folder)


def is_on_redis(folder: Path) -> bool:
    return job_of(folder).get("store") == "redis"


def has_finished(folder: Path) -> bool:
    """With nothing left to fetch, so not at its time limit."""
    return bool(state_of(folder).get("finished")) and summary_of(folder).get("stop_reason") == "finished"


def patched_by(folder: Path) -> str | None:
    """The harvest that this crawl is a patch of. Its job says so before the state does."""
    state = state_of(folder)
    harvest: str | None = (state.get("job", {}) | state).get("patches")
    return harvest


def summary_of(folder: Path) -> dict[str, Any]:
    return read_document(folder / SUMMARY, FORMAT_VERSION)


def store_summary(folder: Path, summary: Mapping[str, Any]) -> None:
    """Each seed on a line of its own: indenting a long list of them is slow, and takes much memory."""
    encode = json.JSONEncoder(default=str).encode
    rest = json.dumps({key: value for key, value in summary.items() if key != "seeds"}, indent=2, default=str)
    with replacing(folder / SUMMARY) as file:
        file.write(rest.removesuffix("\n}") + ',\n  "seeds": [')
        file.writelines(f"{',' if n else ''}\n    {encode(seed)}" for n, seed in enumerate(summary["seeds"]))
        file.write("\n  ]\n}\n")


def own_totals(summary: Mapping[str, Any]) -> Mapping[str, Any]:
    """Those of the crawl itself, without its patches."""
    totals: Mapping[str, Any] = summary.get("before_patches") or summary.get("totals", {})
    return totals


def runs_of(folder: Path) -> list[dict[str, Any]]:
    """The settings of each run, oldest first."""
    return list(read_document(folder / SETTINGS, FORMAT_VERSION).get("runs", ()))


def latest_run(folder: Path) -> dict[str, Any]:
    return (runs_of(folder) or [{}])[-1]


def copies_of(folder: Path, stem: str) -> list[Path]:
    """The kept versions of an input file, such as "seeds", oldest first."""
    matches = (re.fullmatch(rf"{stem}(?:-([0-9]+))?(?:\..*)?", path.name) for path in folder.glob(f"{stem}*"))
    return [folder / name for _, name in sorted((int(match[1] or 1), match[0]) for match in matches if match)]


def copy_paths(folder: Path, stem: str, suffix: str) -> Iterator[Path]:
    """Where the versions of an input file go, without end."""
    return (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))


def next_copy(folder: Path, stem: str, suffix: str) -> Path:
    """For the next version of an input file. Each gets its own number, whatever its format."""
    return next(islice(copy_paths(folder, stem, suffix), len(copies_of(folder, stem)), None))


def patches_of(folder: Path) -> list[Path]:
    crawls = (path.parent for path in folder.parent.glob(f"*/{STATE}"))
    return sorted((crawl for crawl in crawls if patched_by(crawl) == folder.name), key=_by_start)


def pick_crawl(collection: Collection, name: str | None) -> Path:
    """The named crawl, or else the latest that is running, or else the latest but for finished patches."""
    if name and ((folder := collection.crawl_dir(name)) / STATE).exists():
        return folder
    if not (folders := crawls_of(collection)):
        raise ArchiverError(f"{collection.root} has no crawl yet: start one with `archiver crawl`")
    if name:
        latest = ", ".join(folder.name for folder in folders[-5:])
        raise ArchiverError(f"{collection.root} has no crawl {name}: its latest are {latest}")
    folders = [one for one in folders if not (patched_by(one) and state_of(one)["finished"])] or folders
    return next(filter(is_running, reversed(folders)), folders[-1])


class Crawl:
    """The folder as a run holds it, to write in."""

    def __init__(self, collection: Collection, name: str) -> None:
        self.collection, self.name = collection, name
        self.folder = collection.crawl_dir(name)
        self.frontier_path, self.log_path = self.folder / FRONTIER, self.folder / LOG
        self.state = state_of(self.folder)
        self.is_new = not self.state
        self._lock: IO[bytes] | None = None

    @classmethod
    def acquire(cls, collection: Collection, name: str | None, job: Mapping[str, Any]) -> "Crawl":
        """Lock the named crawl, or else the unfinished one of this job, or else a new one."""
        with collection.locked():  # two commands that start together must not each make a crawl
            crawl = cls(collection, name or _unfinished(collection, job) or _dated(collection, job["spider"]))
            if "imported" in crawl.state:
                raise ArchiverError(f"{crawl.name} is an imported harvest: give this crawl another name")
            if crawl.state and crawl.state["job"]["spider"] != job["spider"]:
                raise ArchiverError(
                    f"the crawl {crawl.name} belongs to the spider {crawl.state['job']['spider']}"
                )
            if crawl.state and crawl.state["job"]["store"] == MERGED:
                raise ArchiverError(
                    f"the crawl {crawl.name} was merged here: continue it in its workers' collections"
                )
            if crawl.state and crawl.state["job"]["store"] != job["store"]:
                raise ArchiverError(
                    f"the crawl {crawl.name} was started {'without' if job['store'] == 'redis' else 'with'} "
                    "REDIS_URL, and can only go on that way"
                )
            crawl.folder.mkdir(exist_ok=True)
            crawl._lock = try_lock(crawl.folder / "lock", is_shared=job["store"] == "redis")
            if not crawl._lock:
                raise ArchiverError(f"the crawl {crawl.name} is already running in {collection.root}")
            crawl.state = state_of(crawl.folder)
            if crawl.is_new:
                crawl.state["seed_rules"] = SEED_RULES
                crawl.update(format_version=FORMAT_VERSION, job=dict(job), started=utc_now(), finished=False)
        return crawl

    def update(self, **changes: Any) -> None:
        self.state |= changes
        write_json(self.folder / STATE, self.state)

    def keep_copy(self, source: Path, stem: str) -> None:
        """Keep an input file as it was used. A later version gets a number, and the earlier ones stay."""
        if not any(cmp(source, last, shallow=False) for last in copies_of(self.folder, stem)[-1:]):
            with (
                source.open("rb") as original,
                replacing(next_copy(self.folder, stem, source.suffix)) as file,
            ):
                shutil.copyfileobj(original, file.buffer)

    def record_run(self, run: Mapping[str, Any]) -> None:
        runs = [*runs_of(self.folder), run]
        write_json(self.folder / SETTINGS, {"format_version": FORMAT_VERSION, "runs": runs})

    def release(self) -> None:
        if self._lock:
            self._lock.close()


def continued(collection: Collection, name: str | None, job: Mapping[str, Any]) -> Path | None:
    """The folder that `Crawl.acquire` would take, unless it would make up a name. Nothing is written."""
    name = name or (_unfinished(collection, job) if collection.crawls.is_dir() else None)
    return collection.crawl_dir(name) if name else None


def _unfinished(collection: Collection, job: Mapping[str, Any]) -> str | None:
    states = ((folder.name, state_of(folder)) for folder in reversed(crawls_of(collection)))
    return next((name for name, state in states if state["job"] == job and not state["finished"]), None)


def _dated(collection: Collection, spider: str) -> str:
    stem = f"{spider}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not collection.crawl_dir(name).exists())
