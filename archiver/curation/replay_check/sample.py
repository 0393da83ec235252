"""Chooses the pages to check: the same ones each time, and of as many templates as there is room for."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from itertools import chain, zip_longest

from archiver.collection.renderings.stored import StoredRendering, renderings_of
from archiver.crawls.folder import LOG
from archiver.crawls.log import read_renders
from archiver.crawls.recorded import RecordedCrawl
from archiver.frontier import render_notes as notes

OWN = "the seed's own page"  # in place of a template
NO_PAGE = "a wrong guess"  # likewise


def sample(harvest: RecordedCrawl, size: int) -> list[StoredRendering]:
    """Up to `size` for each seed. Of a page that was rendered twice, the later counts."""
    templates = dict(_templates(harvest))
    seeds: dict[str, dict[str, dict[str, StoredRendering]]] = defaultdict(lambda: defaultdict(dict))
    for rendering in renderings_of(harvest.collection, [crawl.name for crawl in harvest.crawls]):
        info = rendering.info
        if templates.get(info.url) == NO_PAGE:
            continue
        kept = seeds[info.seed][OWN if info.url == info.seed else templates.get(info.url, "")]
        kept[info.url] = max(rendering, kept.get(info.url, rendering), key=lambda each: each.info.micros)
        if len(kept) > size:
            del kept[max(kept, key=_lot)]
    return [rendering for seed in sorted(seeds) for rendering in _in_turns(seeds[seed])[:size]]


def _templates(harvest: RecordedCrawl) -> Iterator[tuple[str, str]]:
    for crawl in harvest.crawls:
        for _, _, _, url, path, *_, annotations in read_renders(crawl / LOG):
            is_own = url.endswith("#") and not path.strip("-R")  # also where the seed redirects to
            found = annotations.split(",")
            template = OWN if is_own else notes.value_of(found, notes.TEMPLATE)
            if notes.value_of(found, notes.WHY) == notes.GUESS and not any(notes.gain_in(found)[1:]):
                template = NO_PAGE
            yield url.removesuffix("#"), template


def _in_turns(templates: dict[str, dict[str, StoredRendering]]) -> list[StoredRendering]:
    names = sorted(templates, key=lambda name: (name != OWN, _lot(name)))
    groups = [[templates[name][url] for url in sorted(templates[name], key=_lot)] for name in names]
    return [each for each in chain.from_iterable(zip_longest(*groups)) if each]


def _lot(name: str) -> bytes:
    return sha256(name.encode()).digest()
