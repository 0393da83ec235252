"""The records around a response, without what must not be handed on."""

import gzip
import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import BinaryIO

from archiver.collection.warc.reader import Record, parse_fields
from archiver.crawls.folder import runs_of
from archiver.web.http.credentials import blank_request, cookie_names
from archiver.web.http.digests import digest_of

_OUTDATED = re.compile(rb"(?:content-length|archiver-withheld|warc-(?:block|payload)-digest):", re.IGNORECASE)
_ORIGIN = re.compile(rb"^(referer|via|seed): ([^\r\n]*)\r\n", re.IGNORECASE | re.MULTILINE)
_END = b"\r\n\r\n"


def own_cookies(crawl: Path) -> set[str]:
    """The names of those that a crawl was set to send."""
    headers = (header for run in runs_of(crawl) for header in run.get("headers", {}).items())
    return {name for field, value in headers if field.lower() == "cookie" for name in cookie_names(value)}


def read_request(file: BinaryIO, record: Record, cookies: Collection[str]) -> tuple[bytes | None, str]:
    """Its gzip member without the keys, if an earlier version stored any, and its Referer."""
    sent = record.block.read()
    referer = found[2].decode("latin-1") if (found := _ORIGIN.search(sent)) else ""
    request, withheld = (sent, []) if "archiver-withheld" in record.fields else blank_request(sent, cookies)
    if not withheld:
        return None, referer
    member = gzip.decompress(os.pread(file.fileno(), record.end - record.offset, record.offset))
    return _member(member.partition(_END)[0], request, withheld), referer


def without_origin(member: bytes) -> bytes:
    """A request or metadata record, without the page and the seed that led to it."""
    header, _, rest = gzip.decompress(member).partition(_END)
    fields, gap, body = rest.removesuffix(_END).partition(_END)
    fields += gap
    names = [name.decode() for name, _ in _ORIGIN.findall(fields)]
    return _member(header, _ORIGIN.sub(b"", fields) + body, names) if names else member


def _member(header: bytes, block: bytes, withheld: Sequence[str]) -> bytes:
    earlier = parse_fields(header.decode(errors="replace")).get("archiver-withheld")
    kept = [line for line in header.split(b"\r\n") if not _OUTDATED.match(line)]
    added = (
        f"Archiver-Withheld: {', '.join(filter(None, [earlier, *withheld]))}",
        f"WARC-Block-Digest: {digest_of([block])}",
        f"Content-Length: {len(block)}",
    )
    return gzip.compress(b"\r\n".join([*kept, *map(str.encode, added)]) + _END + block + _END, mtime=0)
