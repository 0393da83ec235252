"""Keeps the search index of every collection up to date."""

import logging
import time
from pathlib import Path

from archiver.analysis.search.building.update import update_index
from archiver.analysis.search.storage.manifest import manifest_path
from archiver.collection.layout import Collection
from archiver.cores import available_cores
from archiver.errors import ArchiverError
from archiver.ui.access.lookup import collections
from archiver.ui.access.models import IndexProblem
from archiver.ui.sites.models import KnownCollection

logger = logging.getLogger(__name__)

RETRY_SECONDS = 300
RECHECK_SECONDS = 3600  # an index may be damaged, or a WARC's own index repaired

_tried: dict[Path, tuple[object, float]] = {}  # what each collection held then, and until when that counts


def update_indexes() -> None:
    for known in collections():
        collection = Collection(known.root)
        held, (before, until) = _held(collection), _tried.get(known.root, (None, 0))
        if (held == before and time.monotonic() < until) or not any(held):
            continue
        if problem := _update(known, held[0]):
            IndexProblem.objects.update_or_create(collection=known, defaults={"text": problem})
            _tried[known.root] = (held, time.monotonic() + RETRY_SECONDS)
        else:
            IndexProblem.objects.filter(collection=known).delete()
            _tried[known.root] = ((held[0], True), time.monotonic() + RECHECK_SECONDS)


def _held(collection: Collection) -> tuple[list[str], bool]:
    return collection.sealed_warcs(), manifest_path(collection).exists()


def _update(known: KnownCollection, warcs: list[str]) -> str:
    """Gives the problem, if any: one collection's must not keep the others waiting."""
    try:
        index = update_index(known.open(), jobs=max(available_cores() // 2, 1))  # harvests need the rest
    except (ArchiverError, OSError) as error:
        return str(error)
    except Exception as error:
        logger.exception("cannot index %s", known.root)
        return repr(error)
    return " ".join(index.notes()) if set(warcs).difference(index.manifest.current) else ""
