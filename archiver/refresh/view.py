"""current/: the latest capture of each URL, as an index that `archiver replay --current` shows."""

import json
import shutil
from contextlib import closing, suppress
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from archiver.collection.access import Access
from archiver.collection.indexes.catalog import Catalog, Visit
from archiver.collection.indexes.sorting import SortedLines
from archiver.collection.layout import Collection
from archiver.collection.statuses import is_failure, shows_page
from archiver.collection.times import timestamp
from archiver.collection.warc.reader import Record, read_records
from archiver.errors import ArchiverError
from archiver.files import remove_abandoned_drafts, write_atomically
from archiver.formats import refuse_newer
from archiver.refresh.state import RefreshState
from archiver.refresh.versions import read_stored
from archiver.web.urls.surt import surt

FORMAT_VERSION = 1
FOLDER = "current"
INDEX = "current.cdxj"
HIDDEN = (
    "current.hidden"  # the lines of what is taken down, for when that is lifted; only our replay reads it
)


def check_view(collection: Collection) -> None:
    path = collection.root / FOLDER / "view.json"
    try:
        version = int(json.loads(path.read_bytes())["format_version"])
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return  # it is written anew
    refuse_newer(path, version, FORMAT_VERSION)


def publish_view(collection: Collection) -> Path:
    """Readers see the old index or the new one, never a part."""
    check_view(collection)
    folder = collection.root / FOLDER
    folder.mkdir(exist_ok=True)
    remove_abandoned_drafts(folder)
    _retire_pywb_files(folder)
    try:
        access = Access.of(collection)
    except ArchiverError:  # no reason to end a crawl: replay shows nothing until the list is mended
        access = Access()
    with (
        closing(Catalog(collection)) as catalog,
        closing(RefreshState(collection)) as refresh_state,
        closing(SortedLines(folder)) as lines,
        closing(SortedLines(folder)) as hidden,
    ):
        catalog.catch_up()
        places = _Places(collection, refresh_state)
        for url, visits in groupby(catalog.visits(), attrgetter("url")):
            if line := _line(list(visits), catalog, places):
                (hidden if access.hides(url) else lines).add(line)
        hidden.publish(folder / HIDDEN)
        lines.publish(folder / INDEX)
    if not (folder / "view.json").exists():
        write_atomically(folder / "view.json", json.dumps({"format_version": FORMAT_VERSION}))
    return folder


def _retire_pywb_files(folder: Path) -> None:
    """With these, which earlier versions wrote, pywb alone would serve the view and ignore takedowns."""
    with suppress(FileNotFoundError):
        (folder / "config.yaml").replace(folder / "config.yaml.old")  # an operator may have added to it
    shutil.rmtree(folder / "open", ignore_errors=True)


class _Places:
    """The catalog knows where a record starts. Its length is in the WARC's index, once there is one."""

    def __init__(self, collection: Collection, refresh_state: RefreshState) -> None:
        self._collection, self._refresh_state = collection, refresh_state
        self._indexed: set[str] = set()

    def of(self, visit: Visit, prefix: str = "") -> dict[str, str]:
        name = f"length/{visit.warc}/{visit.offset}"
        length = self._refresh_state.get(name)
        if length is None and visit.warc not in self._indexed:
            self._read_index(visit.warc)
            length = self._refresh_state.get(name)
        if length is None:
            if not (stored := read_stored(self._collection, visit)):
                return {}
            self._refresh_state.set(name, length := str(stored.length))
        place = {"length": length, "offset": str(visit.offset), "filename": visit.warc}
        return {prefix + key: value for key, value in place.items()}

    def is_truncated(self, visit: Visit) -> bool:
        """The catalog does not tell that apart from odd framing, so the record is read, once."""
        if visit.is_whole or visit.is_revisit:
            return False
        name = f"truncated/{visit.warc}/{visit.offset}"
        if (reason := self._refresh_state.get(name)) is None:
            self._refresh_state.set(name, reason := self._read_truncation(visit))
        return bool(reason)

    def _read_truncation(self, visit: Visit) -> str:
        for path in (self._collection.open_path(visit.warc), self._collection.warc_path(visit.warc)):
            with suppress(FileNotFoundError), path.open("rb") as file:
                if isinstance(record := next(read_records(file, visit.offset), None), Record):
                    return record.fields.get("warc-truncated", "")
        return "unreadable"

    def _read_index(self, warc: str) -> None:
        self._indexed.add(warc)
        try:
            with self._collection.index_path(warc).open("rb") as index:
                entries = (json.loads(line.split(b" ", 2)[2]) for line in index)
                lengths = [(f"length/{warc}/{entry['offset']}", entry["length"]) for entry in entries]
        except (FileNotFoundError, ValueError, LookupError):
            return
        self._refresh_state.set_all(lengths)


def _line(visits: list[Visit], catalog: Catalog, places: _Places) -> bytes | None:
    """A server's error or a cut-off transfer does not replace a page. A 304 gives its date to the page."""
    visits = [visit for visit in visits if not is_failure(visit.status)] or visits
    answers = [visit for visit in reversed(visits) if visit.status != 304]
    # A 304 may confirm an older version than the last download, which another machine made.
    confirmed_last = (visit for visit in answers if visit.digest == visits[-1].digest)
    shown = next(confirmed_last, answers[0]) if answers else None
    if shown and len(answers) > 1 and places.is_truncated(shown):
        whole = (visit for visit in answers if shows_page(visit.status) and not places.is_truncated(visit))
        shown = next(whole, shown)
    if not shown or not (place := places.of(shown)):
        return None
    mime = shown.content_type.partition(";")[0].partition(" ")[0] or "unk"
    if shown.is_revisit:
        # The original may be in an open WARC, which no other index lists.
        if original := catalog.original(shown.digest):
            place |= places.of(original, "orig.")
        else:
            mime = "warc/revisit"
    digest = shown.digest.removeprefix("sha1:")
    entry = {"url": shown.url, "mime": mime, "status": str(shown.status), "digest": digest, **place}
    confirmed = (visit for visit in visits if visit.status == 304 and visit.digest == shown.digest)
    micros = max(visit.micros for visit in (shown, *confirmed))
    return f"{surt(shown.url)} {timestamp(micros)} {json.dumps(entry)}\n".encode()
