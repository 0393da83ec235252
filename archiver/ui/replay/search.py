"""The rule for all the captures of a search index at once."""

import sqlite3
from collections import defaultdict
from contextlib import closing, suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from archiver.analysis.search.storage.index import SearchIndex
from archiver.analysis.search.storage.tables import NONE, Array
from archiver.analysis.search.view import Limits, site_name
from archiver.collection.indexes import catalog
from archiver.collection.indexes.captures import read_captures
from archiver.collection.layout import Collection, crawl_of, is_imported
from archiver.collection.warc.reader import read_records
from archiver.ui.replay.dependents import Dependents, read_dependents
from archiver.ui.replay.provenance import dependent_hops, harvest_of
from archiver.ui.replay.rule import LINK_HOP, WHOLE_HARVEST, Rule
from archiver.web.urls.domains import domain_of
from archiver.web.urls.surt import surt

_UNKNOWN = 0

Way = tuple[str, str, int]  # a seed, as much of the hop path as `admits` asks, and the dependent hops


class Seeds(NamedTuple):
    names: list[Way | None]  # the first is for a capture whose seed cannot be read
    of_capture: Array


_seeds: WeakKeyDictionary[SearchIndex, Seeds] = WeakKeyDictionary()
_dependents: WeakKeyDictionary[SearchIndex, Dependents] = WeakKeyDictionary()


def limits_of(rule: Rule, index: SearchIndex) -> Limits:
    warcs = index.tables["captures.warc"]
    approved = [rule.approved_seeds(harvest_of(rule.collection, crawl_of(w))) for w in index.manifest.warcs]
    if not rule.closed and all(WHOLE_HARVEST in seeds or not seeds for seeds in approved):
        shown = np.array([bool(seeds) for seeds in approved], bool)[warcs]
    else:
        if index not in _seeds:
            _seeds[index] = _read_seeds(index)
        names, seeds = _seeds[index]
        pairs, pair = np.unique(warcs.astype("i8") * len(names) + seeds, return_inverse=True)
        judged = ((approved[each // len(names)], names[each % len(names)]) for each in pairs.tolist())
        shown = np.array([name is not None and rule.admits(ok, *name[:2]) for ok, name in judged], bool)[pair]
        if rule.closed:
            shown[_for_closed_sites(rule, index, _seeds[index])] = False
    return Limits(shown, _closed_pages(rule, index))


def _for_closed_sites(rule: Rule, index: SearchIndex, seeds: Seeds) -> Array:
    if index not in _dependents:
        hops = np.array([name[2] if name else 0 for name in seeds.names])[seeds.of_capture]
        _dependents[index] = read_dependents(index, hops)
    urls, capture, url = _dependents[index]
    return np.asarray(capture[np.fromiter(map(rule.closed.covers, urls), bool)[url]])


def _closed_pages(rule: Rule, index: SearchIndex) -> Array:
    """Only the pages of a site that a right or a rule could mean are put to the rule, as that is slow."""
    tables, domains = index.tables, rule.closed.domains
    closed = np.zeros(len(tables["pages.site"]), bool)
    starts = tuple({"".join(start.partition(")")[:2]) for start in rule.acl.blocked})
    if domains or starts:
        sites = [
            f"{key})".startswith(starts) or domain_of(site_name(key).partition(":")[0]) in domains
            for key in index.site_keys
        ]
        suspects = np.flatnonzero(np.array(sites, bool)[tables["pages.site"]])
        closed[suspects] = [rule.is_closed(url, surt(url)) for url in map(tables.url, suspects.tolist())]
    return closed


def _read_seeds(index: SearchIndex) -> Seeds:
    numbers: dict[Way | None, int] = {None: _UNKNOWN}
    known = _catalogued(index.collection)
    found = np.zeros(len(index.tables["captures.warc"]), "i4")
    places = zip(
        index.tables["captures.warc"].tolist(), index.tables["captures.offset"].tolist(), strict=True
    )
    for row, (number, offset) in enumerate(places):
        warc = index.manifest.warcs[number]
        seed = (
            None if offset == NONE else known[warc].get(offset) or _recorded(index.collection, warc, offset)
        )
        if offset == NONE or is_imported(warc):
            seed = "", "", seed[2] if seed else 0
        found[row] = numbers.setdefault(seed, len(numbers))
    return Seeds(list(numbers), found)


def _catalogued(collection: Collection) -> dict[str, dict[int, Way]]:
    """By WARC and offset. The catalog saves reading the WARCs, but a copy need not have it."""
    seeds: dict[str, dict[int, Way]] = defaultdict(dict)
    names: dict[Way, Way] = {}
    address = f"{(collection.root / catalog.NAME).as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as db:
        for warc, offset, *about in db.execute("SELECT warc, offset, seed, role, hop_path FROM visits"):
            way = _way(*about)
            seeds[warc][offset] = names.setdefault(way, way)
    return seeds


def _recorded(collection: Collection, warc: str, offset: int) -> Way | None:
    with suppress(OSError), collection.read_warc(warc) as file:
        capture = next(read_captures(read_records(file, offset)), None)
        if capture and (about := capture.metadata):
            return _way(about.get("seed", ""), about.get("role", ""), about.get("hopsfromseed", ""))
    return None


def _way(seed: str, role: str, hop_path: str) -> Way:
    return seed, LINK_HOP * (LINK_HOP in hop_path), dependent_hops(seed, role, hop_path)
