"""Gives each page, site and text its row, the same in every WARC."""

from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from archiver.analysis.search.storage.tables import Array, TableWriter
from archiver.collection.takedowns import page_key
from archiver.web.urls.surt import surt


def hashes_of(keys: Sequence[str]) -> Array:
    return np.fromiter((xxh3_64_intdigest(key.encode()) for key in keys), "u8", len(keys))


def key_of(url: str) -> str:
    """The same for all URLs of one page."""
    return page_key(surt(url)) + "".join(url.partition("#")[1:])


class Numbering:
    def __init__(self, hashes: Array) -> None:
        self._numbers = np.argsort(hashes).astype("i4")
        self._hashes = hashes[self._numbers]

    def number(self, hashes: Array) -> tuple[Array, Array]:
        """The number of each hash, and where the new ones first occur, in the order of their numbers."""
        distinct, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
        places = np.searchsorted(self._hashes, distinct)
        known = places < len(self._hashes)
        known[known] = self._hashes[places[known]] == distinct[known]
        new = np.flatnonzero(~known)
        in_order = new[np.argsort(first[new])]
        numbers = np.empty(len(distinct), "i4")
        numbers[known] = self._numbers[places[known]]
        numbers[in_order] = len(self._hashes) + np.arange(len(new))
        if len(new):
            self._hashes = np.insert(self._hashes, places[new], distinct[new])
            self._numbers = np.insert(self._numbers, places[new], numbers[new])
        return numbers[inverse], first[in_order]


class Pages:
    """URLs that replay and takedowns take for one page are one page. A script's #route is a page too."""

    def __init__(self, tables: TableWriter) -> None:
        self._tables = tables
        self._pages = Numbering(tables.read("pages", "hash"))
        self._sites = Numbering(tables.read("sites", "hash"))

    def number(self, urls: Sequence[str]) -> tuple[Array, Array]:
        """The page and the site of each URL."""
        tables, keys = self._tables, list(map(key_of, urls))
        site_keys = [key.partition(")")[0] for key in keys]
        sites, new = self._sites.number(hashes := hashes_of(site_keys))
        tables.append("sites", hash=hashes[new], key=tables.add_strings(site_keys[at] for at in new))
        pages, new = self._pages.number(hashes := hashes_of(keys))
        places = tables.add_strings(urls[at] for at in new.tolist())
        tables.append("pages", hash=hashes[new], url=places, site=sites[new])
        return pages, sites
