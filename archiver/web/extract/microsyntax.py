"""The small languages inside attribute and header values."""

import re
from collections.abc import Iterator

_CANDIDATE = re.compile(r"[^\s,]\S*+(?<!,)((?:[^,(]++|\([^)]*+\)?)*+)|[^\s,]\S*+", re.ASCII)
_DESCRIPTORS = re.compile(r"(?:\s++(?:\d++[wh]|[\d.]++(?:[eE][+-]?\d++)?x))*+\s*+", re.ASCII)
_REFRESH = re.compile(
    r"\s*+[\d.]++(?=[\s;,])\s*+[;,]?\s*+(?:url\s*+=\s*+)?(.*)", re.ASCII | re.IGNORECASE | re.DOTALL
)
_NOT_IN_URL = re.compile(r"""[<>{}"\n]|^[#\[$]""")
URL_START = ("/", "./", "../", "http://", "https://")
_FILE_NAME = re.compile(
    r"\.(?:a?png|jpe?g|gif|webp|avif|svg|ico|bmp|mp[34]|webm|og[gv]|m4[av]|m3u8|js|css|html?|php|as[ph]x)(?:[?#/]|$)",
    re.IGNORECASE,
)


def srcset_urls(srcset: str) -> Iterator[str]:
    """The URLs of the candidates, as the HTML Standard parses them: a URL may hold commas."""
    for candidate in _CANDIDATE.finditer(srcset):
        if candidate[1] is None:
            yield candidate[0].rstrip(",")
        else:  # browsers drop a candidate with an unknown descriptor
            yield (
                srcset[candidate.start() : candidate.start(1)] if _DESCRIPTORS.fullmatch(candidate[1]) else ""
            )


def refresh_url(content: str) -> str:
    """The URL in a refresh instruction such as "5; url='/next'", or "" without one."""
    found = _REFRESH.match(content)
    url = found[1] if found else ""
    return url[1:].partition(url[0])[0] if url.startswith(("'", '"')) else url


def looks_like_url(value: str) -> bool:
    """For attributes that only by custom hold a URL, and as often a flag, a colour or a template."""
    value = value.strip()
    return not _NOT_IN_URL.search(value) and (value.startswith(URL_START) or bool(_FILE_NAME.search(value)))


def relations(rel: str | None) -> list[str]:
    return (rel or "").lower().replace(",", " ").split()
