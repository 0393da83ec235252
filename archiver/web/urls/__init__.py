"""URLs as browsers read them (WHATWG URL Standard), in the one spelling the crawler uses.

A normalised URL is http(s) and ASCII, has a path, and has neither userinfo nor a fragment.
"""

import re
from codecs import register_error
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import quote_from_bytes

import ada_url

_SCHEMES = ("http://", "https://")
_CONTROLS_AND_SPACE = "".join(map(chr, range(0x21)))
_TAB_OR_NEWLINE = re.compile("[\t\n\r]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_KEPT_IN_QUERY = "!$%&()*+,/:;=?@[\\]^`{|}"

# Most references are written as the standard would write them, and need no parser: in full, from the root,
# from the page's folder or one of the two above it, or as a bare fragment. Each form has a group, which ends
# before any fragment. They have no other dot segment, and a host that is neither a number nor punycode.
_SEGMENT = r"[\w~,=+-][\w.~,=+%-]*+"
_PATH = rf"(?:{_SEGMENT}/?+)*+(?:\?[\w.~,=+%&/:;@-]*+)?+"
_HOST = r"(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++"
_PLAIN = (
    rf"(https?://{_HOST}/{_PATH})|(/{_PATH})|(?=[\w-])({_PATH})|\.\./({_PATH})|\.\./\.\./({_PATH})|(?=#)()"
)
_match_plain = re.compile(rf"(?:{_PLAIN})(?![^#])", re.ASCII).match
_MAX_REMEMBERED, _MAX_REMEMBERED_CHARS = 20_000, 200


class _Forms(dict[str | None, tuple[int, str]]):
    """The number and text of a reference's plain form, or 0. A site repeats its menu on every page."""

    def __missing__(self, reference: str | None) -> tuple[int, str]:
        place, mark, fragment = (reference or "").partition("#")
        if fragment:
            return self[place + mark]
        plain = _match_plain(reference) if reference else None
        form = (number := plain.lastindex or 0, plain[number]) if plain else (0, "")
        if reference and len(reference) <= _MAX_REMEMBERED_CHARS:
            if len(self) >= _MAX_REMEMBERED:
                self.clear()
            self[reference] = form
        return form


_form_of = _Forms().__getitem__


def normalize(text: str) -> str | None:
    """The normalised form of an absolute http(s) URL, or None if `text` is not one."""
    plain = _match_plain(text)
    return (plain and plain[1]) or resolve(text, None)


def resolve(reference: str, base: str | None, encoding: str | None = None) -> str | None:
    """The normalised URL that `reference` means in a document at `base`, or None if it is not http(s).

    `encoding` is the document's, where that is not UTF-8: browsers use it for the query.
    """
    if encoding and not reference.isascii():
        reference = _encode_query(reference, encoding)
    url = join(reference, base)
    if url is None or not url.startswith(_SCHEMES):
        return None
    if "#" in url:
        url = url[: url.index("#")]
    if "@" in url:
        origin = origin_of(url)
        if "@" in origin:
            url = url[: url.index("/") + 2] + url[origin.index("@") + 1 :]
    return url


def resolve_one(reference: str, base: str, encoding: str | None = None) -> str | None:
    """A quicker `resolve`, from a normalised `base` or one of another scheme."""
    if (plain := _match_plain(reference)) and (starts := _starts(base)):
        return starts[form := plain.lastindex or 0] + plain[form]
    return resolve(reference, base, encoding)


def resolve_all(references: Sequence[str | None], base: str, encoding: str | None = None) -> list[str | None]:
    """`resolve_one` for each, without the cost of its call. None stays None."""
    starts = _starts(base)
    return [
        starts[form] + rest if form and starts else (None if text is None else resolve(text, base, encoding))
        for text, (form, rest) in zip(references, map(_form_of, references), strict=True)
    ]


def join(reference: str, base: str | None) -> str | None:
    """The standard's URL parser, for any scheme; None for a failure."""
    if not reference.isascii():
        reference = _SURROGATE.sub("\ufffd", reference)
    try:
        return ada_url.URL(reference).href if base is None else ada_url.join_url(base, reference)
    except ValueError:
        return None


def origin_of(url: str) -> str:
    """Scheme, host and any port of a normalised URL: "https://a.nl:8443"."""
    return url[: url.index("/", 8)]


def target_of(url: str) -> str:
    """Path and query of a normalised URL."""
    return url[url.index("/", 8) :]


def host_of(url: str) -> str:
    """The host of a normalised URL. An IPv6 address keeps its brackets, and a name its trailing dot."""
    authority = url.split("/", 3)[2]
    if ":" not in authority or authority[-1] == "]":
        return authority
    return authority.rpartition(":")[0]


@lru_cache(64)
def _starts(base: str) -> tuple[str, ...]:
    """What comes before each group of a plain reference. Empty for a base that is not http(s)."""
    if not base.startswith(_SCHEMES):
        return ()
    origin, folder = origin_of(base), base[: base.partition("?")[0].rfind("/") + 1]
    parent = _parent_of(folder, origin)
    return "", "", origin, folder, parent, _parent_of(parent, origin), base


def _parent_of(folder: str, origin: str) -> str:
    return folder[: max(folder.rfind("/", 0, -1), len(origin)) + 1]


def _encode_query(reference: str, encoding: str) -> str:
    reference = _TAB_OR_NEWLINE.sub("", reference.strip(_CONTROLS_AND_SPACE))
    path, mark, query = reference.partition("#")[0].partition("?")
    if not mark:
        return reference
    return f"{path}?{quote_from_bytes(query.encode(encoding, 'url-query'), _KEPT_IN_QUERY)}"


def _escape_unencodable(error: UnicodeError) -> tuple[str, int]:
    """A character that the encoding lacks goes into a query as a percent-encoded "&#9829;".

    A control character stands for a byte that Python's code page leaves undefined, and goes as that byte.
    """
    assert isinstance(error, UnicodeEncodeError)
    codes = map(ord, error.object[error.start : error.end])
    return "".join(f"%{code:02X}" if code < 0xA0 else f"%26%23{code}%3B" for code in codes), error.end


register_error("url-query", _escape_unencodable)
