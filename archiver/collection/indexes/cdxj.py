"""The CDXJ index of one WARC, as pywb writes and reads it."""

from collections.abc import Callable, Iterator, Mapping
from json.encoder import encode_basestring_ascii as _quoted
from operator import itemgetter
from typing import Any

import orjson

from archiver.collection.layout import Collection
from archiver.collection.times import timestamp
from archiver.collection.warc.urns import is_rendering
from archiver.errors import ArchiverError
from archiver.web.http.head import Head
from archiver.web.http.methods import Call, lookup_url
from archiver.web.urls.surt import surt

REVISIT = "warc/revisit"  # the type that an index gives a revisit


def index_line(
    url: str,
    micros: int,
    head: Head,
    digest: str,
    warc: str,
    offset: int,
    length: int,
    is_revisit: bool = False,
    call: Call | None = None,
    via: str = "",
) -> bytes:
    key, more = surt(lookup_url(url, call.method, call.key_query) if call else url), ""
    if call:
        fields = {"method": call.method, "requestBody": call.request_body, "referrer": via}
        more = "".join(f', "{name}": {_quoted(value)}' for name, value in fields.items() if value)
    mime = head.get("content-type").partition(";")[0].partition(" ")[0] or "unk"
    # What json.dumps gives for a dict of these, in a third of the time.
    return (
        f'{key} {timestamp(micros)} {{"url": {_quoted(url)}, '
        f'"mime": {_quoted(REVISIT if is_revisit else mime)}, "status": "{head.status}", '
        f'"digest": {_quoted(digest.removeprefix("sha1:"))}, "length": "{length}", "offset": "{offset}", '
        f'"filename": {_quoted(warc)}{more}}}\n'
    ).encode()


def line_for_304(url: str, micros: int, digest: str, place: str) -> bytes:
    """A CDX line that offers the original, at `place`, for the time of a 304.

    pywb would replay the revisit as it is: a 304 without a page. Of two lines for one time it takes this
    one first, as "unk" sorts before "warc/revisit".
    """
    warc, _, offset = place.partition(" ")
    digest = digest.removeprefix("sha1:")
    return f"{surt(url)} {timestamp(micros)} {url} unk 200 {digest} - - - {offset} {warc}\n".encode()


def is_plain(entry: Mapping[str, str]) -> bool:
    """Whether a line is that of a GET, and not of a POST or a rendering."""
    return "method" not in entry and not is_rendering(entry["url"])


def read_index(collection: Collection, warc: str, *keys: str) -> Iterator[Any]:
    """For each line, the value of one key, or a tuple for several."""
    return read_entries(collection, warc, itemgetter(*keys))


def read_entries(collection: Collection, warc: str, pick: Callable[[dict[str, str]], Any]) -> Iterator[Any]:
    path = collection.index_path(warc)
    try:
        with path.open("rb") as index:
            yield from (pick(orjson.loads(line.split(b" ", 2)[2])) for line in index)
    except (FileNotFoundError, ValueError, LookupError, TypeError) as error:
        raise ArchiverError(
            f"{path} is missing or damaged: run `archiver repair {collection.root}`"
        ) from error
