"""Fills the register of a collection that had harvests before the app knew it."""

from contextlib import suppress
from pathlib import Path

from django.db import transaction

from archiver.crawls.folder import STATE, copies_of, job_of, patched_by, state_of
from archiver.crawls.kept_lists import kept_seeds
from archiver.errors import ArchiverError
from archiver.seeds import Seed
from archiver.ui.sites.changes import add_sites
from archiver.ui.sites.models import KnownCollection, Site
from archiver.ui.sites.reading import Values, fields_among, own_values, values_of

SPIDER = (
    "seeds_deep"  # the seeds of the others are where a national or topical crawl starts, not chosen sites
)


def take_past_seeds(collection: KnownCollection) -> None:
    """Once: a site that a curator removes does not come back. A later list overrules an earlier one."""
    rows: dict[str, Values] = {}
    for copy in _lists(collection):
        with suppress(ArchiverError, OSError):
            rows |= _rows(copy)
    if not rows:
        return
    with transaction.atomic():
        if KnownCollection.objects.filter(pk=collection.pk, has_register=False).exists():
            known = set(collection.sites.values_list("url", flat=True))
            sites = [
                Site(collection=collection, **values) for url, values in rows.items() if url not in known
            ]
            add_sites(collection, sites, None)


def _lists(collection: KnownCollection) -> list[Path]:
    """The distinct seed lists of its harvests, oldest first."""
    dated = []
    for state in collection.root.glob(f"crawls/*/{STATE}"):
        with suppress(ArchiverError, OSError):  # one damaged harvest does not hide the others
            if job_of(folder := state.parent).get("spider") == SPIDER and not patched_by(folder):
                for copy in copies_of(folder, "seeds")[-1:]:
                    dated.append((str(state_of(folder).get("started")), copy, hash(copy.read_bytes())))
    newest = {content: (started, copy) for started, copy, content in sorted(dated)}
    return [copy for _, copy in sorted(newest.values())]


def _rows(copy: Path) -> dict[str, Values]:
    seed_list = kept_seeds(copy)
    seeds = [seed for seed in seed_list if isinstance(seed, Seed)]
    fields = fields_among(seed_list.columns.values())
    return {seed.url: _values(seed, fields) for seed in seeds}


def _values(seed: Seed, fields: dict[str, str]) -> Values:
    """Without its frequency: whatever harvested it on time still does, and the app must not do so again."""
    readable = {}
    for field, column in fields.items():
        with suppress(ValueError):  # such a cell stays with the site as it was written
            own_values({field: column}, seed.metadata)
            readable[field] = column
    values = values_of(seed, readable)
    if frequency := values.pop("frequency", None):
        values["metadata"]["frequency (as written)"] = frequency
    return values
