"""Keeps a `Harvest` row for each crawl folder, whoever started the crawl."""

import asyncio
import os
from collections import defaultdict
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_noop

from archiver.crawls.folder import STATE, SUMMARY, WORKER_LOCK, patched_by
from archiver.curation.status.glance import Glance, glance_at
from archiver.errors import ArchiverError, message_of
from archiver.ui.harvests.models import Harvest, Kind, State
from archiver.ui.sites.models import KnownCollection

Stamp = tuple[object, ...]

UNREADABLE = gettext_noop("The records of this harvest cannot be read: %(cause)s")
CUT_SHORT = gettext_noop(
    "The crawler was cut short, perhaps by a restart of the server. What it had fetched is kept."
)
_KINDS = {
    "nl_broad": Kind.NATIONAL,
    "focused": Kind.FOCUSED,
    "refresh": Kind.REFRESH,
    "import": Kind.IMPORTED,
}

_at_rest: dict[Path, dict[Path, Stamp]] = {}  # the folders of each harvest, as they were when it was read


def mirror_harvests() -> None:
    """A harvest at rest costs a look at its folder's listing, and no more."""
    for collection in KnownCollection.objects.all():
        rows = dict(collection.harvests.exclude(kind=Kind.TRIAL).values_list("crawl", "revision"))
        found = _harvests_in(collection.root)
        for folder, stamps in found.items():
            if folder.name not in rows or _at_rest.get(folder) != stamps:
                _mirror(collection, folder, stamps)
        if gone := [name for name in rows.keys() - {folder.name for folder in found} if rows[name]]:
            _note_missing(collection, gone)
    for trial in Harvest.objects.filter(kind=Kind.TRIAL).select_related("collection"):
        stamps = _harvests_in(trial.root).get(trial.folder, {})
        if stamps and _at_rest.get(trial.folder) != stamps:
            _mirror(trial.collection, trial.folder, stamps)


def mirror_now(harvest: Harvest) -> None:
    """So that the page after a command shows its effect."""
    if stamps := _harvests_in(harvest.root).get(harvest.folder):
        _mirror(harvest.collection, harvest.folder, stamps)


def patches_of(harvest: Harvest) -> list[Path]:
    """Without reading the record of every crawl in the collection again."""
    return sorted(_harvests_in(harvest.root).get(harvest.folder, {}).keys() - {harvest.folder})


def _harvests_in(root: Path) -> dict[Path, dict[Path, Stamp]]:
    found: dict[Path, dict[Path, Stamp]] = defaultdict(dict)
    stamps = {folder: stamp for folder in root.glob("crawls/*") if (stamp := _stamp(folder))}
    for folder, stamp in stamps.items():
        harvest = _harvest_of(folder, stamp)
        found[harvest if harvest in stamps else folder][folder] = stamp
    return found


def _stamp(folder: Path) -> Stamp:
    """Empty for what is not a crawl. A run changes one of these files when it begins and when it ends."""
    try:
        with os.scandir(folder) as entries:
            telling = [one for one in entries if one.name.endswith((STATE, SUMMARY, WORKER_LOCK))]
        stamp = sorted((one.name, one.inode(), one.stat().st_mtime_ns) for one in telling)
    except OSError:
        return ()
    return tuple(stamp) if any(name == STATE for name, *_ in stamp) else ()


@lru_cache(100_000)
def _harvest_of(folder: Path, _: Stamp) -> Path:
    try:
        return folder.with_name(patched_by(folder) or folder.name)
    except (ArchiverError, TypeError, ValueError):
        return folder


def _mirror(collection: KnownCollection, folder: Path, stamps: dict[Path, Stamp]) -> None:
    _at_rest.pop(folder, None)
    try:
        glance = asyncio.run(glance_at(folder, sorted(stamps.keys() - {folder})))
        fields, kind, is_at_rest = _fields(glance), _KINDS.get(glance.job["spider"]), glance.is_at_rest
    except Exception as error:  # whatever is wrong with one folder, the others go on
        fields = {"state": State.FAILED, "problem": UNREADABLE % {"cause": message_of(error)}}
        kind, is_at_rest = None, False
    rows = collection.harvests.filter(crawl=folder.name)
    # While the folder says what it said, `problem` may tell why a new run does not start.
    if not rows.filter(**{name: value for name, value in fields.items() if name != "problem"}).exists():
        with transaction.atomic():
            if row := rows.first():
                was_unread = row.state == State.FAILED and not row.revision and not row.started_by_id
                if not _awaits_a_run(row, fields):
                    rows.update(**fields, kind=kind if kind and was_unread else row.kind)
            elif folder.parents[1] == collection.root:  # and not a trial that was just thrown away
                new = {"kind": kind or Kind.SITES, "started": datetime.now(UTC)}
                collection.harvests.create(crawl=folder.name, **new | fields)
    if is_at_rest:
        _at_rest[folder] = stamps


def _fields(glance: Glance) -> dict[str, Any]:
    has_crashed = glance.state == "crashed"
    return {
        "state": State.FAILED if has_crashed else glance.state,
        "problem": CUT_SHORT if has_crashed else glance.error,
        "started": datetime.fromisoformat(glance.started),
        "ended": datetime.fromisoformat(glance.ended) if glance.ended else None,
        "urls": glance.urls,
        "size": glance.size,
        "revision": glance.revision,
    }


def _awaits_a_run(row: Harvest, fields: dict[str, Any]) -> bool:
    """It was asked to go on, and nothing has run since: the folder knows less than the row."""
    is_going = fields["state"] in (State.RUNNING, State.PAUSED)
    return row.state == State.WAITING and row.revision == fields.get("revision") and not is_going


def _note_missing(collection: KnownCollection, names: list[str]) -> None:
    """The row stays, with its decisions: the disk may only be away."""
    problem = gettext_noop("The folder of this harvest is no longer in its collection.")
    for row in collection.harvests.filter(crawl__in=names).exclude(problem=problem):
        if not (row.folder / STATE).exists():
            _at_rest.pop(row.folder, None)
            Harvest.objects.filter(pk=row.pk).update(state=State.FAILED, problem=problem)
