"""The SHA-256 of each sealed WARC, in a file that `sha256sum -c` reads from the collection's folder."""

import hashlib
import re
from pathlib import Path

from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.files import sync_folder, write_atomically
from archiver.formats import refuse_newer

FORMAT_VERSION = 1
MAX_FILE_SIZE = 4096
_VERSION = re.compile(r"# format_version ([0-9]+)")
_LINE = re.compile(r"^([0-9a-f]{64}) [ *]archive/(.+?)\r?$", re.MULTILINE)


class UnreadableChecksum(ArchiverError):
    pass


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_checksum(collection: Collection, warc: str, sha256: str) -> None:
    if not collection.checksums.is_dir():
        collection.checksums.mkdir(exist_ok=True)
        sync_folder(collection.root)
    text = f"# format_version {FORMAT_VERSION}\n{sha256}  archive/{warc}\n"
    write_atomically(collection.checksum_path(warc), text)


def recorded_checksum(collection: Collection, warc: str) -> str | None:
    """None if the WARC has none."""
    path = collection.checksum_path(warc)
    name = path.relative_to(collection.root)
    try:
        with path.open("rb") as file:
            text = file.read(MAX_FILE_SIZE).decode(errors="replace")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UnreadableChecksum(f"{name} cannot be read: {error.strerror}") from error
    if version := _VERSION.match(text):
        refuse_newer(path, int(version[1]), FORMAT_VERSION)
    line = _LINE.search(text)
    if not line or line[2] != warc:
        raise UnreadableChecksum(f"{name} is damaged: restore it from a backup")
    return line[1]


def fixity_fault(collection: Collection, warc: str) -> str | None:
    """Why a WARC fails the check against its recorded checksum. One without a checksum does not fail."""
    try:
        recorded = recorded_checksum(collection, warc)
    except UnreadableChecksum as error:
        return str(error)
    if recorded and recorded != (found := sha256_of(collection.warc_path(warc))):
        return f"it has changed: its SHA-256 is {found}, and {recorded} was recorded"
    return None
