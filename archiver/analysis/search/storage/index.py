"""An open search index. It stays as it was when opened, and threads may share it."""

import json
from functools import cached_property

from archiver.analysis.search.storage.manifest import Manifest, manifest_path
from archiver.analysis.search.storage.tables import Tables
from archiver.analysis.search.storage.words import Words
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.terminal import counted


class UnusableIndex(ArchiverError):
    """Missing, old or damaged: `update_index` builds it anew."""


class SearchIndex:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        try:
            json.loads(manifest_path(collection).read_bytes())["format_version"] + 0
            if not (manifest := Manifest.read(collection)):
                raise ValueError("an older archiver made it")
            self.manifest, folder = manifest, manifest.path(collection)
            self.tables = Tables(folder, manifest.rows)
            self.texts = Words(folder / "texts", manifest.rows["texts"])
            self.labels = Words(folder / "labels", manifest.rows["labels"])
        except (FileNotFoundError, ValueError, LookupError, TypeError) as error:
            raise UnusableIndex(
                f"cannot open the search index of {collection.root} ({error}): `archiver search` builds it"
            ) from error

    @property
    def is_stale(self) -> bool:
        """Whether WARCs have come or gone since."""
        return set(self.collection.sealed_warcs()) != self.manifest.current.keys()

    def notes(self) -> list[str]:
        """What a search in it misses."""
        waiting = len(self.collection.open_warcs())
        missing = len(set(self.collection.sealed_warcs()) - self.manifest.current.keys())
        gaps, more = sum(self.manifest.gaps.values()), "`archiver text` gives the causes"
        notes = {
            f"Not searched until sealed: {counted(waiting, 'open WARC')}.": waiting,
            f"Not searched: {counted(missing, 'WARC')}, just sealed or unreadable.": missing,
            f"Text is missing or cut short in {counted(gaps, 'place')}; {more}.": gaps,
        }
        return [note for note, count in notes.items() if count]

    @cached_property
    def site_keys(self) -> list[str]:
        """As in a SURT key: "nl,example"."""
        return [self.tables.string(start) for start in self.tables["sites.key"].tolist()]
