"""Finishes the WARCs that a dead worker left open. Every step can be cut short and done again."""

import os
from collections.abc import Callable
from typing import BinaryIO

from archiver.collection.layout import OPEN, Collection, parse_warc_name
from archiver.collection.warc.reader import Damage, read_records
from archiver.collection.writing.sealing import cut_and_seal
from archiver.errors import ArchiverError
from archiver.files import claim, remove_abandoned_drafts
from archiver.terminal import counted

# From a WARC's name to the length that the frontier has committed: 0 for nothing, None for "cannot say".
CommittedLength = Callable[[str], int | None]


class DamagedWarc(ArchiverError):
    """An open WARC has lost more than a crash explains. It was left untouched."""


def recover(collection: Collection, committed_length: CommittedLength, crawl: str | None = None) -> list[str]:
    """Seal abandoned WARCs and say what was done. Raises DamagedWarc only after sealing the sound ones."""
    remove_drafts(collection)
    done, damaged = [], []
    for warc in collection.open_warcs(crawl):
        if parse_warc_name(warc) and (file := claim(collection.open_path(warc))):
            with file:
                try:
                    done.append(recover_warc(collection, warc, file, committed_length(warc)))
                except DamagedWarc as error:
                    damaged.append(str(error))
    if damaged:
        raise DamagedWarc(
            f"{'; '.join(damaged)}. Captures may be lost. Restore from a backup, "
            f"or keep what is readable with `archiver repair {collection.root}`"
        )
    return done


def remove_drafts(collection: Collection) -> None:
    for folder in (collection.root, *collection.warc_folders, *collection.crawls.glob("*/")):
        remove_abandoned_drafts(folder)


def recover_warc(collection: Collection, warc: str, file: BinaryIO, committed: int | None) -> str:
    if collection.warc_path(warc).exists():
        raise ArchiverError(
            f"{collection.open_path(warc)} has the name of a sealed WARC: move one of them away"
        )
    size = os.fstat(file.fileno()).st_size
    if committed is not None and size < committed:
        raise DamagedWarc(f"{warc}{OPEN} has {size:,} bytes, but {committed:,} were committed")
    length = _sound_length(warc, file, size, committed)
    captures = cut_and_seal(collection, warc, file, length)
    if not length:
        return f"Removed {warc}{OPEN}, which held no finished capture."
    cut = f", after cutting off {size - length:,} unfinished bytes" if size > length else ""
    return f"Sealed {warc} with {counted(captures, 'capture')}{cut}."


def _sound_length(warc: str, file: BinaryIO, size: int, committed: int | None) -> int:
    """The end of the last capture to keep. A capture ends with its metadata record."""
    if committed == 0:
        return 0
    length = 0
    for item in read_records(file):
        if isinstance(item, Damage):
            if committed is None and item.end == size:
                break
            raise DamagedWarc(f"{warc}{OPEN} is damaged at offset {item.offset}: {item.cause}")
        if item.kind == "metadata":
            length = item.end
        if committed is not None and item.end >= committed:
            break
    if committed not in (None, length):
        raise DamagedWarc(f"{warc}{OPEN} has no capture that ends at its committed length, {committed:,}")
    return length
