"""Which of the formats that hold links a body is in, by its declared type and its first bytes."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from functools import lru_cache
from typing import Literal

Format = Literal["html", "xml", "css", "script", "json", "playlist", "pdf", "gzip", "text"]

SNIFFED_BYTES = 1445  # as in the MIME Sniffing Standard
GZIP_MAGIC = b"\x1f\x8b"
PDF_MAGIC = b"%PDF-"
XHTML = "application/xhtml+xml"

_DECLARED: dict[str, Format] = {
    "text/html": "html",
    XHTML: "html",
    "text/css": "css",
    "text/xml": "xml",
    "application/xml": "xml",
    "video/vnd.mpeg.dash.mpd": "xml",
    "application/pdf": "pdf",
}
_GENERIC = frozenset({
    "*/*", "application/unknown", "unknown/unknown", "application/octet-stream", "binary/octet-stream",
    "application/gzip", "application/x-gzip", "text/plain",
})  # fmt: skip
_SCRIPT = re.compile(r"(?:text|application)/(?:x-)?(?:(?:java|ecma|live)script(?:1\.\d)?|jscript)")
_URL_LINE = re.compile(rb"\s*https?://\S+\s*")
_TYPE_END = re.compile(r"[\s,]")
_BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_XML = re.compile(
    rb"\s*<(?:\?xml|(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF|svg|MPD|ListBucketResult|EnumerationResults)[\s>])"
)
_HTML = re.compile(
    rb"\s*<(?:!--|(?:!doctype\s+html|html|head|body|title|meta|link|base|script|style|frameset|iframe"
    rb"|h1|div|font|table|img|a|b|br|p)[\s>])",
    re.IGNORECASE,
)


@lru_cache(256)
def declared_format(mime: str) -> Format | None:
    mime = _TYPE_END.split(mime, 1)[0]
    if mime in _DECLARED:
        return _DECLARED[mime]
    if mime.endswith("+xml"):
        return "xml"
    if mime.endswith(("/json", "+json")):
        return "json"
    if mime.endswith("mpegurl"):
        return "playlist"
    return "script" if _SCRIPT.fullmatch(mime) else None


def is_generic(mime: str) -> bool:
    """Whether the type is missing, or says too little to go by."""
    return mime in _GENERIC or "/" not in mime


def sniff(mime: str, data: bytes) -> Format | None:
    """The format of a body by its first bytes; None for binary data."""
    if data.startswith(GZIP_MAGIC):
        return "gzip"
    if data.startswith(PDF_MAGIC):
        return "pdf"
    if (start := _start_of(data)).startswith(b"#EXTM3U"):
        return "playlist"
    if _XML.match(start):
        return "xml"
    if _HTML.match(start) and mime != "text/plain":  # a browser shows that as source
        return "html"
    return "text" if is_text(start) else None


def is_url_list(data: bytes) -> bool:
    """Whether it starts as a sitemap in plain text does: with nothing but a URL on each line."""
    lines = _start_of(data).strip().splitlines()
    whole = lines[:-1] if len(data) > SNIFFED_BYTES else lines
    return bool(whole) and all(_URL_LINE.fullmatch(line) for line in whole if line.strip())


def is_text(data: bytes) -> bool:
    return not _BINARY.search(data, 0, SNIFFED_BYTES)


def _start_of(data: bytes) -> bytes:
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return data[:SNIFFED_BYTES].decode("utf-16", "replace").encode()
    return data[:SNIFFED_BYTES].removeprefix(BOM_UTF8)
