"""Finding a document's encoding as the WHATWG standards do, and turning the document into UTF-8."""

import codecs
import re
from codecs import CodecInfo
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import webencodings

from archiver.web.markup.tags import ATTRIBUTES, COMMENT, attributes_of

if TYPE_CHECKING:
    from typing_extensions import Buffer

PRESCANNED_BYTES = 1024 * 1024  # the standard asks for 1024, but browsers also honour a later <meta>
GUESSED_BYTES = 1024 * 1024

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
_CHARSET = re.compile(r"""charset\s*+=\s*+["']?([^\s"';,]+)""", re.IGNORECASE)
_RAW_TEXT = rb"<script[\s>].*?(?:</script|\Z)|<style[\s>].*?(?:</style|\Z)"
_META = re.compile(
    rb"%s|%s|<(meta(?=[\s/])|/?[a-z][^\s/>]*+)(%s)" % (COMMENT, _RAW_TEXT, ATTRIBUTES), re.DOTALL
)
_XML_DECLARATION = re.compile(rb"""\s*+<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w:.-]+)""")
_CSS_DECLARATION = re.compile(rb'@charset "([\w:.-]+)";')


def _windows_1252() -> CodecInfo:
    """Unlike Python's, the web's has a character for every byte."""
    table = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
    reverse = codecs.charmap_build(table)

    def encode(text: str, errors: str = "strict", /) -> tuple[bytes, int]:
        return codecs.charmap_encode(text, errors, reverse)

    def decode(data: "Buffer", errors: str = "strict", /) -> tuple[str, int]:
        return codecs.charmap_decode(data, errors, table)

    return CodecInfo(encode, decode, name="windows-1252")


# Where the standard differs from the Python codec of the same name.
_CODECS = {
    "windows-1252": _windows_1252(),
    "gbk": CodecInfo(codecs.getencoder("gbk"), codecs.getdecoder("gb18030"), name="gbk"),
}


class Decoded(NamedTuple):
    data: bytes  # UTF-8, though not checked for errors
    codec: CodecInfo | None  # for the queries of its URLs; None for UTF-8


def decode_html(body: bytes, content_type: str) -> Decoded:
    return _transcode(body, _announced(body, content_type) or _prescan(body) or _guess(body))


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
    for bom, name in _BOMS.items():
        if body.startswith(bom):
            return name
    label = _CHARSET.search(content_type)
    return _lookup(label[1]) if label else None


def _declared(declaration: re.Pattern[bytes], body: bytes) -> str | None:
    label = declaration.match(body)
    return _lookup_inner(label[1].decode()) if label else None


def _prescan(body: bytes) -> str | None:
    start = body[:PRESCANNED_BYTES].lower()
    last = start.rfind(b"charset")
    for tag in _META.finditer(start) if last >= 0 else ():
        if tag.start() > last:
            break
        if tag[1] != b"meta":
            continue
        attributes = attributes_of(tag[2])
        label = attributes.get(b"charset", b"").decode("latin-1")
        if not label and attributes.get(b"http-equiv") == b"content-type":
            content = _CHARSET.search(attributes.get(b"content", b"").decode("latin-1"))
            label = content[1] if content else ""
        if name := _lookup_inner(label):
            return name
    return _declared(_XML_DECLARATION, body)


def _guess(body: bytes) -> str:
    """UTF-8 if the bytes bear that out; otherwise the default of browsers in western Europe."""
    if body.isascii():
        return "windows-1252"
    try:
        codecs.utf_8_decode(body[:GUESSED_BYTES], "strict", False)
    except UnicodeDecodeError:
        return "windows-1252"
    return "utf-8"


@lru_cache(64)
def _lookup(label: str) -> str | None:
    encoding = webencodings.lookup(label) if label.isascii() else None
    return encoding.name if encoding else None


def _lookup_inner(label: str) -> str | None:
    """For a label inside the document: had that been UTF-16, we could not have read the label."""
    name = _lookup(label)
    if name in ("utf-16le", "utf-16be"):
        return "utf-8"
    return "windows-1252" if name == "x-user-defined" else name


def _transcode(body: bytes, name: str) -> Decoded:
    if name == "utf-8":
        return Decoded(body.removeprefix(codecs.BOM_UTF8), None)
    if name == "replacement":  # an encoding that browsers refuse to read
        return Decoded(b"", None)
    codec = _CODECS.get(name) or webencodings.lookup(name).codec_info
    if name.startswith("utf-16"):
        return Decoded(codec.decode(body, "replace")[0].removeprefix("\ufeff").encode(), None)
    if body.isascii() and name != "iso-2022-jp":
        return Decoded(body, codec)
    return Decoded(codec.decode(body, "replace")[0].encode(), codec)
