"""Where the originals of a WARC's 304 revisits lie, when an export has moved them.

Such a revisit names a WARC and an offset, and an export never rewrites a record.
"""

from collections.abc import Mapping

from archiver.collection.layout import Collection
from archiver.files import write_json
from archiver.formats import read_document

FORMAT_VERSION = 1


def read_moves(collection: Collection, warc: str) -> dict[str, str]:
    """From the place that a revisit names to the place in this collection."""
    return dict(read_document(collection.moves_path(warc), FORMAT_VERSION).get("places", {}))


def write_moves(collection: Collection, warc: str, places: Mapping[str, str]) -> None:
    write_json(collection.moves_path(warc), {"format_version": FORMAT_VERSION, "places": places})
