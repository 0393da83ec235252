"""Finds the collections that were made from a terminal or by schedule.toml, and notices when one is gone."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext_noop

from archiver.errors import ArchiverError
from archiver.schedule.folder import SCHEDULE
from archiver.schedule.jobs import read_jobs
from archiver.ui.sites.models import KnownCollection
from archiver.ui.sites.past_seeds import SPIDER, take_past_seeds

MARKER = "collection.json"
GONE = gettext_noop("Its folder is gone, or its disk is not connected.")


def discover_collections() -> None:
    scheduled = _scheduled()
    markers = [*settings.FOLDER.glob(f"*/{MARKER}"), *settings.FOLDER.glob(f"collections/*/{MARKER}")]
    roots = [marker.parent for marker in markers] + [*filter(_is_made, scheduled)]
    known = {_real(collection.root) for collection in KnownCollection.objects.all()}
    for root in roots:
        if _real(root) not in known:
            known.add(_real(root))
            _register(root)
    jobs = {_real(root): ", ".join(names) for root, names in scheduled.items()}
    for collection in KnownCollection.objects.all():
        state = {"problem": _problem(collection), "jobs": jobs.get(_real(collection.root), "")}
        if any(getattr(collection, name) != value for name, value in state.items()):
            KnownCollection.objects.filter(pk=collection.pk).update(**state)
        if not (state["problem"] or collection.has_register):
            take_past_seeds(collection)


@transaction.atomic
def _register(root: Path) -> None:
    path = root.relative_to(settings.FOLDER) if root.is_relative_to(settings.FOLDER) else root
    is_taken = KnownCollection.objects.filter(name__iexact=root.name).exists()
    name = f"{root.name} ({root.parent.name})" if is_taken else root.name
    KnownCollection.objects.get_or_create(path=str(path), defaults={"name": name})


def _scheduled() -> dict[Path, list[str]]:
    """The collections that schedule.toml names, each with the jobs that harvest chosen sites into it."""
    found: defaultdict[Path, list[str]] = defaultdict(list)
    with suppress(ArchiverError, OSError, RuntimeError):  # the schedule's page tells what is wrong with it
        for job in read_jobs(settings.FOLDER / SCHEDULE):
            named = job.arguments.get("collection") or f"collections/{job.spider}"
            root = Path(os.path.normpath(settings.FOLDER / Path(named).expanduser()))
            found[root] += [job.name] if job.spider == SPIDER else []
    return found


def _is_made(root: Path) -> bool:
    try:
        return (root / MARKER).exists()
    except OSError:
        return True  # and it is listed as unreadable


def _real(root: Path) -> str:
    """Two paths may lead to one collection."""
    return os.path.realpath(root)


def _problem(collection: KnownCollection) -> str:
    try:
        if not collection.root.exists():
            return GONE
        collection.open()
    except (ArchiverError, OSError) as error:
        return str(error)
    return ""
