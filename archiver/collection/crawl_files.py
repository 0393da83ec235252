"""The records in a crawl's folder: what they are called, and how they are read."""

import re
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from archiver.collection.layout import Collection
from archiver.files import is_locked
from archiver.formats import read_document

FORMAT_VERSION = 1  # of crawl.json, settings.json and summary.json
SEED_RULES = 2  # goes up when a kind of line becomes a reason for rejection
STATE = "crawl.json"
SETTINGS = "settings.json"
SUMMARY = "summary.json"
CONTROL = "control.json"
LOG = "crawl.log"
DOMAINS = "domains.csv"
REMAINING = "remaining.csv"
FRONTIER = "frontier.sqlite"
WORKER_LOCK = ".worker"
MERGED = "merged"  # the store of a merged crawl. No job has it, so none can continue that crawl


def crawls_of(collection: Collection, having: str = STATE) -> list[Path]:
    """The folders of the crawls that have this file, oldest first."""
    folders = (path.parent for path in collection.crawls.glob(f"*/{having}"))
    return sorted(folders, key=lambda folder: (str(state_of(folder).get("started", "")), folder.name))


def worker_locks(folder: Path) -> list[Path]:
    """A worker holds its file locked while it lives, and removes it when it leaves in good order."""
    return sorted(folder.glob(f"*{WORKER_LOCK}"))


def is_running(folder: Path) -> bool:
    """Whether a worker on this machine runs it. The crawl's own lock is left alone, as a start needs it."""
    return any(map(is_locked, worker_locks(folder)))


def state_of(folder: Path) -> dict[str, Any]:
    return read_document(folder / STATE, FORMAT_VERSION)


def patched_by(folder: Path) -> str | None:
    """The harvest that this crawl is a patch of. Its job says so before the state does."""
    state = state_of(folder)
    harvest: str | None = (state.get("job", {}) | state).get("patches")
    return harvest


def summary_of(folder: Path) -> dict[str, Any]:
    return read_document(folder / SUMMARY, FORMAT_VERSION)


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


def has_older_rules(copy: Path) -> bool:
    """Whether the crawl that kept this seed list took lines that are rejected today."""
    return bool(state_of(copy.parent).get("seed_rules", 1) < SEED_RULES)


def copy_paths(folder: Path, stem: str, suffix: str) -> Iterator[Path]:
    """Where the versions of an input file go, without end."""
    return (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
