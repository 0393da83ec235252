"""A signature that the pages of one template share: their scripts, and the places that those may fill."""

import re
from hashlib import blake2b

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


def template_of(body: bytes) -> str:
    """Empty for a page without scripts."""
    markup = body.lower()
    if not (parts := _scripts(markup)):
        return ""
    parts |= {_container(*found) for found in _EMPTY.findall(markup)}
    plain = {_SERIAL.sub(b"", part) for part in parts} - {b""}
    return blake2b(b"\n".join(sorted(plain)), digest_size=4).hexdigest()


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
    if handler := _ON_LOAD.search(markup):
        parts.update([b"onload", *_CALL.findall(handler[1])])
    return parts


def _container(tag: bytes, attributes: bytes) -> bytes:
    names = {kind or data: value for kind, value, data in _NAME.findall(attributes)}
    name = names.get(b"id") or names.get(b"class") or b""
    data = sorted(key for key in names if key.startswith(b"data-"))
    return b" ".join([tag, name, *data]) if names or b"-" in tag else b""
