"""A signature that the pages of one template share: their scripts, and the places that those may fill."""

import re
from hashlib import blake2b
from html import unescape

from archiver.web.urls import resolve

MOST_CODE = 20_000  # bytes of an inline script that are read

_SCRIPT = re.compile(rb"<script(\s[^>]{0,2000}+)?>")
_SOURCE = re.compile(rb"\ssrc\s*=\s*[\"']?([^\"'\s?#;>]*)")
_DATA_TYPE = re.compile(rb"\stype\s*=\s*[\"']?(?:application/ld\+json|speculationrules)")
_ON_LOAD = re.compile(rb"<(?:body|frameset)\s[^>]{0,2000}?\bonload\s*=([^>]{0,2000})")
_STRING = re.compile(rb"\"(?:[^\"\\\n]++|\\.)*+\"?|'(?:[^'\\\n]++|\\.)*+'?")
_CALL = re.compile(rb"(?<![\w$])[a-z_$][\w$]*+(?=\()")
_EMPTY = re.compile(
    rb"<(div|section|main|article|ul|tbody|canvas|[a-z]++-[a-z-]++)(\s[^<>]{0,2000}+)?>"
    rb"(?:[^<>]{0,30}(?:\.\.\.|\xe2\x80\xa6|&hellip;))?\s*+</\1>"
)
_NAME = re.compile(rb"\s(?:(id|class)\s*=\s*[\"']?\s*([^\"'\s>]+)|(data-[\w-]+))")
_SERIAL = re.compile(rb"(?<![a-z])[a-z]*+\d[a-z\d]*+")
_BUNDLE_HASH = re.compile(rb"[.-][\w-]{8}(?=\.m?js$)")
_SCRIPT_FILE = re.compile(
    rb"<script(?:\s+(?!src\b)[\w-]++(?:=(?:\"[^\"<>]*+\"|'[^'<>]*+'))?)*+\s+src=(?:\"([^\"<>]++)\"|'([^'<>]++)')",
    re.IGNORECASE,
)
_OTHER_CODE = re.compile(rb"<(?:i?frame|object|embed|base)|javascript:|on(?<=[\s\"'/]on)[a-z]++\s*+=")
_WITH_ORIGIN = re.compile(rb"<script[^>]{0,2000}?(?:crossorigin|type=[\"']module)")


def template_of(body: bytes) -> str:
    """Empty for a page without scripts. Stored pages wait under this name, so it must not change."""
    markup = body.lower()
    if not (parts := _scripts(markup)):
        return ""
    parts |= {_container(*found) for found in _EMPTY.findall(markup)}
    plain = {_SERIAL.sub(b"", part) for part in parts} - {b""}
    return blake2b(b"\n".join(sorted(plain)), digest_size=4).hexdigest()


def only_code_of(body: bytes, url: str) -> list[str] | None:
    """The URLs of a page's scripts. None unless it is sure that the page can run nothing else."""
    markup, sources = body.lower(), [b"".join(found) for found in _SCRIPT_FILE.findall(body)]
    if markup.count(b"<script") != len(sources) or _OTHER_CODE.search(markup):
        return None
    if _WITH_ORIGIN.search(markup):  # a browser asks for it otherwise than a link, and may get it
        return None
    urls = [resolve(unescape(source.decode()), url) for source in sources if source.isascii()]
    known = list(filter(None, urls))
    return known if len(known) == len(sources) else None


def _scripts(markup: bytes) -> set[bytes]:
    """A script is known by its path, or by the functions that it calls. Its data differs on every page."""
    parts, at = set(), 0
    while tag := _SCRIPT.search(markup, at):
        attributes, at = tag[1] or b"", markup.find(b"</script", tag.end())
        at = len(markup) if at < 0 else at
        if source := _SOURCE.search(attributes):
            parts.add(b"src " + _BUNDLE_HASH.sub(b"", source[1]))
        elif not _DATA_TYPE.search(attributes):
            code = _STRING.sub(b"", markup[tag.end() : min(at, tag.end() + MOST_CODE)])
            parts.update([b"inline", *_CALL.findall(code)])
    if b"onload" in markup and (handler := _ON_LOAD.search(markup)):
        parts.update([b"onload", *_CALL.findall(handler[1])])
    return parts


def _container(tag: bytes, attributes: bytes) -> bytes:
    names = {kind or data: value for kind, value, data in _NAME.findall(attributes)}
    name = names.get(b"id") or names.get(b"class") or b""
    data = sorted(key for key in names if key.startswith(b"data-"))
    return b" ".join([tag, name, *data]) if names or b"-" in tag else b""
