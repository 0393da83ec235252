"""The body of a response as a parser needs it: without content codings, and of bounded size."""

from io import BytesIO
from typing import IO

from archiver.web.http.codings import ABSENT, CUT, DECODERS, Body, decode
from archiver.web.http.framing import iter_payload
from archiver.web.http.head import Head
from archiver.web.http.sniff import SNIFFED_BYTES, declared_format, is_url_list, sniff

__all__ = ["MAX_BODY_BYTES", "MAX_SITEMAP_BYTES", "Body", "may_hold_links", "read_body"]

MAX_BODY_BYTES = 32 * 1024 * 1024
MAX_SITEMAP_BYTES = 50 * 1024 * 1024
MAX_PDF_BYTES = 128 * 1024 * 1024
MAX_CODINGS = 4
PEEKED_BYTES = 160 * 1024  # zstd gives nothing before its first block, of up to 128 KiB, is whole


_LIMITS = {"xml": MAX_SITEMAP_BYTES, "pdf": MAX_PDF_BYTES}


def may_hold_links(head: Head) -> bool:
    """Style sheets, playlists and PDFs come under many types, so only these are taken at their word."""
    return bool(declared_format(head.mime)) or not head.mime.startswith(
        ("image/", "audio/", "video/", "font/")
    )


def read_body(head: Head, response: IO[bytes], *, always: bool = False, limit: int = MAX_PDF_BYTES) -> Body:
    """The decoded payload. Unless `always`, it is empty and left unread if it cannot hold links."""
    if always:
        return _read(head, response, min(limit, MAX_SITEMAP_BYTES))
    found = declared_format(head.mime)
    if not found and may_hold_links(head):
        start = _read(head, response, PEEKED_BYTES).data
        found = sniff(head.mime, start)
        if found == "gzip":  # of all gzip files, only sitemaps are of use
            start = decode(start, "gzip", 2 * SNIFFED_BYTES).data
            found = "xml" if sniff("", start) == "xml" or is_url_list(start) else None
        if not found and len(_codings(head)) > MAX_CODINGS:
            return Body(b"", (CUT,))
    if not found:
        return Body(b"")
    return _read(head, response, min(limit, _LIMITS.get(found, MAX_BODY_BYTES)))


def _read(head: Head, response: IO[bytes], limit: int) -> Body:
    data, notes = _read_payload(head, response, limit)
    codings = _codings(head)
    for coding in reversed(codings[-MAX_CODINGS:]):
        data, more = decode(data, coding, limit)
        notes += more
    if len(codings) > MAX_CODINGS and data and ABSENT not in notes:  # the inner ones stay
        notes += (CUT,)
    return Body(data, (CUT,) if CUT in notes else tuple(dict.fromkeys(notes)))


def _read_payload(head: Head, response: IO[bytes], limit: int) -> Body:
    payload = BytesIO()
    for piece in iter_payload(response, head):
        payload.write(piece)
        if payload.tell() > limit:
            payload.truncate(limit)
            return Body(payload.getvalue(), (CUT,))
    return Body(payload.getvalue())


def _codings(head: Head) -> list[str]:
    """In the order applied. Like browsers, we pass over "identity" and nonsense such as "utf-8"."""
    names = ",".join(head.get_all("content-encoding") + head.get_all("transfer-encoding")).lower()
    return [name for name in map(str.strip, names.split(",")) if name in DECODERS]
