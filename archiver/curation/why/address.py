"""URLs as people paste them."""

import re

from archiver.errors import ArchiverError
from archiver.seeds import pasted
from archiver.web.urls import normalize, origin_of, target_of

MAX_ANCESTORS = 4  # besides the site's root; each costs a search of the logs

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)


def readings(text: str) -> list[str]:
    """The URLs that `text` may mean: itself first, then the page that it replays."""
    urls = [url for reading in pasted.readings(text.strip()) for url in _completed(reading)]
    if not urls:
        raise ArchiverError(f"{text!r} is not a web address: write it like https://example.nl/page")
    return urls


def likeliest(text: str) -> list[str]:
    """What `text` may mean when the collection knows none of its readings."""
    page = pasted.replayed(pasted.readings(text.strip())[0])
    return (_completed(page) if page else []) or readings(text)


def ancestors(url: str) -> list[str]:
    """The URL without its query, then the folders above it, nearest first."""
    origin, path = origin_of(url), target_of(url).partition("?")[0]
    cuts = [slash.end() for slash in re.finditer("/", path)]
    above = [origin + path[:cut] for cut in (len(path), *reversed(cuts))]
    return [found for found in dict.fromkeys([*above[: MAX_ANCESTORS + 1], origin + "/"]) if found != url]


def _completed(text: str) -> list[str]:
    texts = [text] if _SCHEME.match(text) else [f"{name}://{text.lstrip('/')}" for name in ("https", "http")]
    return [url for url in map(normalize, texts) if url]
