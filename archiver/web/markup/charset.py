"""A document in UTF-8. w3lib knows the web's encodings and decodes them as browsers do."""

import codecs
import re
from typing import NamedTuple

from stringzilla import rfind
from w3lib.encoding import html_body_declared_encoding, read_bom, resolve_encoding, to_unicode

from archiver.web.markup.tags import ATTRIBUTES, COMMENT

SEARCHED_BYTES = 1024 * 1024

_CHARSET = re.compile(r"""charset\s*+=\s*+["']?([^\s"';,]+)""", re.IGNORECASE)  # also in a malformed header
_RAW_TEXT = rb"<script[\s>].*?(?:</script|\Z)|<style[\s>].*?(?:</style|\Z)"
_TAG = re.compile(rb"%s|%s|<(meta(?=[\s/])|/?[a-z][^\s/>]*+)%s" % (COMMENT, _RAW_TEXT, ATTRIBUTES), re.DOTALL)
_XML_DECLARATION = re.compile(rb"""\s*+<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w:.-]+)""")
_CSS_DECLARATION = re.compile(rb'@charset "([\w:.-]+)";')
_NOT_LIKE_ASCII = ("utf-16-le", "utf-16-be", "iso2022_jp", "replacement")


class Decoded(NamedTuple):
    data: bytes  # UTF-8, though not checked for errors
    encoding: str | None  # for the queries of its URLs; None for UTF-8


def decode_html(body: bytes, content_type: str) -> Decoded:
    name = _announced(body, content_type) or _in_meta(body) or _declared(_XML_DECLARATION, body)
    return _transcode(body, name or _guess(body))


def decode_xml(body: bytes, content_type: str) -> Decoded:
    return _transcode(body, _announced(body, content_type) or _declared(_XML_DECLARATION, body) or "utf-8")


def decode_css(body: bytes, content_type: str) -> Decoded:
    return _transcode(body, _announced(body, content_type) or _declared(_CSS_DECLARATION, body) or "utf-8")


def decode_text(body: bytes, content_type: str) -> Decoded:
    return _transcode(body, _announced(body, content_type) or "utf-8")


def decode_plain(body: bytes, content_type: str) -> Decoded:
    """For prose, which unlike a script or a sitemap is often in an older encoding without saying so."""
    return _transcode(body, _announced(body, content_type) or _guess(body))


def _announced(body: bytes, content_type: str) -> str | None:
    label = _CHARSET.search(content_type)
    return read_bom(body)[0] or (resolve_encoding(label[1]) if label and label[1].isascii() else None)


def _in_meta(body: bytes) -> str | None:
    """Given the whole page, w3lib would stop where its body starts. Old pages have a <meta> after that."""
    start = body[:SEARCHED_BYTES].lower()
    last = rfind(start, b"charset")
    for tag in _TAG.finditer(start) if last >= 0 else ():
        if tag.start() > last:
            break
        if tag[1] == b"meta" and (name := html_body_declared_encoding(tag[0] + b">")):
            return name
    return None


def _declared(declaration: re.Pattern[bytes], body: bytes) -> str | None:
    """A label inside a document counts as it does in a <meta>, where UTF-16 means UTF-8."""
    label = declaration.match(body)
    return html_body_declared_encoding(b"<meta charset=%s>" % label[1]) if label else None


def _guess(body: bytes) -> str:
    """UTF-8 if the bytes bear that out; otherwise the default of browsers in western Europe."""
    if body.isascii():
        return "cp1252"
    try:
        codecs.utf_8_decode(body[:SEARCHED_BYTES], "strict", False)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def _transcode(body: bytes, name: str) -> Decoded:
    if name != "utf-8" and (name in _NOT_LIKE_ASCII or not body.isascii()):
        body = to_unicode(body, name).encode()
    return Decoded(body.removeprefix(codecs.BOM_UTF8), None if name.startswith("utf-") else name)
