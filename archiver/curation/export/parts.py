"""The WARCs of an export. Each is a source WARC, or an extract of one, copied without being unpacked."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from archiver.collection.layout import WARC, is_imported
from archiver.collection.warc.fixity import recorded_checksum
from archiver.curation.export.extracts import COPY_SIZE
from archiver.curation.export.inventory import IS_COPIED, Inventory
from archiver.curation.export.rewritten import rewritten

_FROM_RESPONSE = "end - offset + coalesce(length(metadata), 0)"  # the size of the last two records


class WarcPart(NamedTuple):
    name: str
    source: str
    size: int | None  # None for what is rewritten, until it is


class Written(NamedTuple):
    sha256: str
    size: int


def write_hashed(chunks: Iterable[bytes], file: IO[bytes]) -> Written:
    digest, size = hashlib.sha256(), 0
    for chunk in chunks:
        file.write(chunk)
        digest.update(chunk)
        size += len(chunk)
    return Written(digest.hexdigest(), size)


def plan_parts(inventory: Inventory, keeps_imports: bool) -> list[WarcPart]:
    """Also gives each chosen capture its `new_warc`, and its `new_offset` unless it is rewritten.

    With `keeps_imports`, an imported file of which everything is chosen stays as it is.
    """
    parts = []
    for warc in sorted(inventory.preambles):
        if keeps_imports and is_imported(warc) and not inventory.count("warc = ? AND NOT chosen", warc):
            parts.append(_plan(inventory, warc))
        elif inventory.count(f"warc = ? AND {IS_COPIED}", warc):
            parts.append(_plan_rewriting(inventory, warc) if is_imported(warc) else _plan(inventory, warc))
    return parts


def _plan_rewriting(inventory: Inventory, warc: str) -> WarcPart:
    choice = hashlib.sha256(warc.encode())
    for (offset,) in inventory.db.execute(
        f"SELECT offset FROM captures WHERE warc = ? AND {IS_COPIED}", (warc,)
    ):
        choice.update(b" %d" % offset)
    name = f"{warc.rpartition('-')[0]}-00000-{choice.hexdigest()[:8]}{WARC}"
    inventory.db.execute(f"UPDATE captures SET new_warc = ? WHERE warc = ? AND {IS_COPIED}", (name, warc))
    return WarcPart(name, warc, None)


def copy_part(inventory: Inventory, part: WarcPart, target: IO[bytes]) -> Written:
    if (size := part.size) is None:
        return write_hashed(rewritten(inventory, part.source, part.name), target)
    is_whole = part.name == part.source

    def chunks() -> Iterator[bytes]:
        with inventory.open(part.source) as file:
            for request, start, end in [(b"", 0, size)] if is_whole else _ranges(inventory, part.source):
                yield request
                file.seek(start)
                for position in range(start, end, COPY_SIZE):
                    yield file.read(min(COPY_SIZE, end - position))

    written = write_hashed(chunks(), target)
    recorded = recorded_checksum(inventory.collection, part.source) if is_whole else None
    if written.size != part.size or recorded not in (None, written.sha256):
        raise inventory.refusal(part.source, "it changed while it was exported")
    return written


def _plan(inventory: Inventory, warc: str) -> WarcPart:
    db = inventory.db
    is_altered = f"warc = ? AND (NOT ({IS_COPIED}) OR request IS NOT NULL)"
    if inventory.is_whole(warc) and not inventory.count(is_altered, warc):
        db.execute("UPDATE captures SET new_warc = warc, new_offset = offset WHERE warc = ?", (warc,))
        return WarcPart(warc, warc, inventory.collection.warc_path(warc).stat().st_size)
    # Other bytes get another name, so that an extract can never be taken for its source.
    choice, size = hashlib.sha256(warc.encode()), 0
    for request, start, end in _ranges(inventory, warc):
        choice.update(b" %d %d" % (start, end) + request)
        size += len(request) + end - start
    stem = re.sub(r"-[0-9a-f]{8}$", "", warc.removesuffix(WARC))
    name = f"{stem}-{choice.hexdigest()[:8]}{WARC}"
    db.execute(
        f"""UPDATE captures SET new_warc = :name, new_offset = :preamble + packed.until - ({_FROM_RESPONSE})
        FROM (SELECT id, sum(coalesce(length(request), offset - start) + {_FROM_RESPONSE})
              OVER (ORDER BY id) AS until FROM captures WHERE warc = :warc AND {IS_COPIED}) AS packed
        WHERE captures.id = packed.id""",
        {"name": name, "preamble": inventory.preambles[warc], "warc": warc},
    )
    return WarcPart(name, warc, size)


def _ranges(inventory: Inventory, warc: str) -> Iterator[tuple[bytes, int, int]]:
    """The stretches of the source to copy, each after the bytes that replace a record."""
    yield b"", 0, inventory.preambles[warc]
    query = f"SELECT request, metadata, start, offset, end FROM captures WHERE warc = ? AND {IS_COPIED}"
    for request, metadata, start, offset, end in inventory.db.execute(f"{query} ORDER BY id", (warc,)):
        yield (b"", start, end) if request is None else (request, offset, end)
        if metadata:
            yield metadata, end, end
