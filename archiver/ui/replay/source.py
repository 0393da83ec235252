"""What a visitor browses: a collection, or one harvest with its patches."""

import logging
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from django.http import Http404
from django.shortcuts import get_object_or_404

from archiver.collection.layout import Collection, crawl_of
from archiver.curation.replay.captures import Captures
from archiver.ui.accounts.roles import Request
from archiver.ui.harvests.models import Harvest
from archiver.ui.replay.provenance import harvest_of
from archiver.ui.replay.visibility import visibility
from archiver.ui.sites.models import KnownCollection

KEPT_SECONDS = 3600  # then the indexes that were added meanwhile are merged too

_open: dict[Path, tuple[float, Captures]] = {}
_opening = threading.Lock()


@dataclass(frozen=True)
class Source:
    collection: KnownCollection
    harvest: Harvest | None
    captures: Captures  # those that the visitor may see

    @property
    def name(self) -> str:
        """As it stands in an address on the replay origin."""
        return f"h{self.harvest.pk}" if self.harvest else f"c{self.collection.pk}"

    @classmethod
    def open(cls, request: Request, name: str) -> Self:
        seen, kind, number = visibility(request), name[:1], name[1:]
        if not (number.isascii() and number.isdigit() and len(number) < 18):
            raise Http404
        if kind == "c":
            known = get_object_or_404(KnownCollection, pk=number)
            captures = _captures(known.root)
            if rule := seen.rule(known):
                captures = captures.limited(rule.shows)
            return cls(known, None, captures)
        if kind != "h" or not seen.is_everything:
            raise Http404
        harvest = get_object_or_404(Harvest.objects.select_related("collection"), pk=number)
        collection, own = Collection(harvest.root), harvest.collection.root
        captures = _captures(harvest.root, None if own == harvest.root else own).limited(
            lambda capture: harvest_of(collection, crawl_of(capture.place().warc)) == harvest.crawl
        )
        return cls(harvest.collection, harvest, captures)


def _captures(root: Path, tried_for: Path | None = None) -> Captures:
    """A trial has a collection of its own, but obeys the takedowns of the one that it is for."""
    with _opening:
        for old in [each for each, (since, _) in _open.items() if time.monotonic() - since > KEPT_SECONDS]:
            del _open[old]
        if root not in _open:
            captures = Captures(Collection.open(root), logging.getLogger(__name__).warning, copy_of=tried_for)
            threading.Thread(target=captures.merge_indexes, daemon=True).start()
            _open[root] = time.monotonic(), captures
        return _open[root][1]
