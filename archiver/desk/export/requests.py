"""Request records without the operator's keys, for the WARCs of versions that stored them."""

import gzip
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import BinaryIO

from archiver.collection.crawl_files import runs_of
from archiver.collection.reader import Record
from archiver.web.credentials import blank_request, cookie_names
from archiver.web.digests import digest_of

_OUTDATED = re.compile(rb"(?:content-length|warc-(?:block|payload)-digest):", re.IGNORECASE)


def own_cookies(crawl: Path) -> set[str]:
    """The names of those that a crawl was set to send."""
    headers = (header for run in runs_of(crawl) for header in run.get("headers", {}).items())
    return {name for field, value in headers if field.lower() == "cookie" for name in cookie_names(value)}


def blanked_record(file: BinaryIO, record: Record, cookies: Collection[str]) -> bytes | None:
    """The gzip member as it is written today, or None if the record holds no secret."""
    if "archiver-withheld" in record.fields:
        return None
    request, withheld = blank_request(record.block.read(), cookies)
    if not withheld:
        return None
    member = gzip.decompress(os.pread(file.fileno(), record.end - record.offset, record.offset))
    kept = [line for line in member.partition(b"\r\n\r\n")[0].split(b"\r\n") if not _OUTDATED.match(line)]
    added = (
        f"Archiver-Withheld: {', '.join(withheld)}",
        f"WARC-Block-Digest: {digest_of([request])}",
        f"Content-Length: {len(request)}",
    )
    return gzip.compress(b"\r\n".join([*kept, *map(str.encode, added), b"", request, b"", b""]), mtime=0)
