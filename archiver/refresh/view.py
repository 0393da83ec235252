"""current/: the latest capture of each URL, as a folder that pywb serves. It holds no WARCs of its own."""

import json
from contextlib import closing
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from archiver.collection.catalog import Catalog, Visit
from archiver.collection.cdxj import SortedLines
from archiver.collection.layout import OPEN, Collection
from archiver.collection.statuses import is_failure
from archiver.collection.times import timestamp
from archiver.files import remove_abandoned_drafts, write_atomically
from archiver.formats import refuse_newer
from archiver.refresh.notebook import Notebook
from archiver.refresh.versions import read_stored
from archiver.web.surt import surt

FORMAT_VERSION = 1
FOLDER = "current"
INDEX = "current.cdxj"

# pywb tries each path in turn. open/ links each WARC that is being written under the name that it will get.
_CONFIG = f"""\
collections:
  current:
    index_paths: ./{INDEX}
    archive_paths: [../archive/, ./open/]
"""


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
    (folder / "open").mkdir(parents=True, exist_ok=True)
    remove_abandoned_drafts(folder)
    with (
        closing(Catalog(collection)) as catalog,
        closing(Notebook(collection)) as notebook,
        closing(SortedLines(folder)) as lines,
    ):
        catalog.catch_up()
        places = _Places(collection, notebook)
        for _, visits in groupby(catalog.visits(), attrgetter("url")):
            if line := _line(list(visits), catalog, places):
                lines.add(line)
        _link_open_warcs(collection, folder / "open")
        lines.publish(folder / INDEX)
    for name, text in (
        ("config.yaml", _CONFIG),
        ("view.json", json.dumps({"format_version": FORMAT_VERSION})),
    ):
        if not (folder / name).exists():  # an operator may have added to pywb's configuration
            write_atomically(folder / name, text)
    return folder


class _Places:
    """The catalog knows where a record starts. Its length is in the WARC's index, once there is one."""

    def __init__(self, collection: Collection, notebook: Notebook) -> None:
        self._collection, self._notebook = collection, notebook
        self._indexed: set[str] = set()

    def of(self, visit: Visit, prefix: str = "") -> dict[str, str]:
        name = f"length/{visit.warc}/{visit.offset}"
        length = self._notebook.get(name)
        if length is None and visit.warc not in self._indexed:
            self._read_index(visit.warc)
            length = self._notebook.get(name)
        if length is None:
            if not (stored := read_stored(self._collection, visit)):
                return {}
            self._notebook.set(name, length := str(stored.length))
        place = {"length": length, "offset": str(visit.offset), "filename": visit.warc}
        return {prefix + key: value for key, value in place.items()}

    def _read_index(self, warc: str) -> None:
        self._indexed.add(warc)
        try:
            with self._collection.index_path(warc).open("rb") as index:
                entries = (json.loads(line.split(b" ", 2)[2]) for line in index)
                lengths = [(f"length/{warc}/{entry['offset']}", entry["length"]) for entry in entries]
        except (FileNotFoundError, ValueError, LookupError):
            return
        self._notebook.set_all(lengths)


def _line(visits: list[Visit], catalog: Catalog, places: _Places) -> bytes | None:
    """A server's error does not replace a page. A 304 gives its date to the capture that it confirms."""
    visits = [visit for visit in visits if not is_failure(visit.status)] or visits
    shown = next((visit for visit in reversed(visits) if visit.status != 304), None)
    if not shown or not (place := places.of(shown)):
        return None
    mime = shown.content_type.partition(";")[0].partition(" ")[0] or "unk"
    if shown.is_revisit:
        # pywb looks an original up in the index, which does not list it, unless the line says where it is.
        if original := catalog.original(shown.digest):
            place |= places.of(original, "orig.")
        else:
            mime = "warc/revisit"
    digest = shown.digest.removeprefix("sha1:")
    entry = {"url": shown.url, "mime": mime, "status": str(shown.status), "digest": digest, **place}
    return f"{surt(shown.url)} {timestamp(visits[-1].micros)} {json.dumps(entry)}\n".encode()


def _link_open_warcs(collection: Collection, folder: Path) -> None:
    wanted, linked = set(collection.open_warcs()), {path.name for path in folder.iterdir()}
    for warc in wanted - linked:
        (folder / warc).symlink_to(f"../../archive/{warc}{OPEN}")
    for warc in linked - wanted:
        (folder / warc).unlink()
