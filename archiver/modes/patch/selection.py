"""What a patch is to fetch."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from archiver.crawls.folder import state_of
from archiver.crawls.gaps.renders import OwedRender, owed_renders
from archiver.crawls.gaps.results import UrlResult, UrlResults
from archiver.crawls.gaps.states import ELSEWHERE, KEPT_OUT, MISSING, NEVER_REACHED, WHOLE
from archiver.crawls.gaps.unreached import add_unreached
from archiver.crawls.outcomes.seeds import expected, outcomes_of
from archiver.crawls.recorded import RecordedCrawl
from archiver.errors import ArchiverError
from archiver.frontier import keys, reasons
from archiver.frontier.entry import EMBED, PAGE, RENDER, ROBOTS, Entry
from archiver.frontier.renders import render_of
from archiver.seeds import Duplicate, Seed, read_seeds
from archiver.seeds.address import parse_address

GIVEN = "given"


def read_urls(path: Path) -> Iterator[str]:
    """A list of URLs may be saved in any way that a seed list may."""
    for item in read_seeds(path):
        if isinstance(item, Seed):
            yield item.url.removeprefix("https://") if item.bare else item.url
        elif not isinstance(item, Duplicate):
            raise ArchiverError(f"{path}, line {item.line}, {item.text}: {item.reason}")


class PatchSelection:
    """All that is missing, or that of one `seed`, or else the `urls`.

    With `renders`, a page is missing too if it needs scripts and the harvest had rendering off.
    """

    def __init__(
        self, harvest: RecordedCrawl, seed: str | None = None, urls: Sequence[str] = (), renders: bool = False
    ) -> None:
        if doubt := harvest.unsettled(harvest.folder):
            raise ArchiverError(doubt)
        self.harvest, self.scope, self.results = harvest, harvest.scope(), UrlResults(harvest)
        add_unreached(self.results, self.scope)
        self.seed = self._spelt(seed) if seed else None
        if self.seed and not (self.seed in self.scope.index.seeds or self.results.end_of_seed(self.seed)):
            raise ArchiverError(f"{seed} is not a seed of the crawl {harvest.name}")
        self.urls = sorted(set(map(self._spelt, urls)))
        self._renders_more = renders
        for url, each in self.scope.index.seeds.items() if renders else ():
            if each.render == "never" and self.seed in (None, url):
                self.scope.index.seeds[url] = replace(each, render="auto")
        choice = hashlib.sha256(json.dumps([self.seed, self.urls, *[True] * renders]).encode()).hexdigest()
        self.job = {"patches": harvest.name, "choice": choice}

    @property
    def is_begun(self) -> bool:
        """Whether the same patch was started before, and has yet to finish."""
        states = map(state_of, self.harvest.patches)
        return any(not state["finished"] and self.job.items() <= state["job"].items() for state in states)

    def targets(self) -> Iterator[UrlResult]:
        if self.urls:
            return (result for result in map(self._given, self.urls) if result.state != WHOLE)
        missing = (result for result in self.results.missing() if "#" not in result.url)
        renders = (
            UrlResult(owed.url, RENDER, owed.path, owed.via, owed.seed, MISSING, owed.reason)
            for owed in self._renders()
            if owed.reason != reasons.PASSED_OVER
        )
        return chain((result for result in missing if self.seed in (None, result.seed)), renders)

    def _renders(self) -> Iterator[OwedRender]:
        """Only its page can repeat a script's POST, whose URL is logged with a fragment."""
        pages = (result.via for result in self.results.missing() if "#" in result.url)
        owed = () if self.urls else owed_renders(self.harvest.crawls, pages, self._renders_more)
        return (render for render in owed if self.seed in (None, render.seed))

    def lost_seeds(self) -> list[dict[str, Any]]:
        """The verdicts on the seeds that fail QA."""
        seeds = () if self.urls else [self.seed] if self.seed else list(filter(None, self.results.seeds()))
        rows, fine = outcomes_of(self.harvest.folder, seeds), expected(self.harvest.job)
        return [rows[url] for url in seeds if rows[url]["outcome"] not in fine]

    def leads(self) -> Iterator[Entry]:
        yield from map(self._render_lead, self._renders())
        for result in (result for result in self.targets() if result.role != RENDER):
            lead, seed = result.lead(), self.scope.index.seeds.get(result.url)
            if self.urls or result.reason != NEVER_REACHED:
                lead.set(keys.ADMITTED, True)
            if result.state != MISSING or not self.harvest.wants_whole_sites:
                lead.set(keys.LEAF, True)
            if seed and seed.bare and not lead.path:
                lead.set(keys.BARE, True)
            yield lead

    def _render_lead(self, owed: OwedRender) -> Entry:
        page = UrlResult(owed.url, PAGE, owed.path, owed.via, owed.seed, WHOLE, "").lead()
        if not self.harvest.wants_whole_sites:
            page.set(keys.LEAF, True)
        render = render_of(page, (), owed.template, pass_over=owed.reason == reasons.PASSED_OVER)
        render.url = owed.url
        if owed.why:
            render.set(keys.WHY_RENDERED, owed.why)
        return render

    def follow(self, page: Entry, lead: Entry) -> bool:
        """Whether the patch takes up a link, to which it then hands on the page's marks."""
        is_redirect = lead.path.endswith("R")
        for note in (keys.LEAF, keys.ADMITTED) if is_redirect else (keys.LEAF,):
            if page.get(note):
                lead.set(note, True)
        if lead.get(keys.AGAIN):  # a cookie gate has to be passed
            return True
        known = self.results.get(lead.url)
        if is_redirect or lead.role == EMBED:
            return not known or known.state in (MISSING, ELSEWHERE, KEPT_OUT)
        if page.role == ROBOTS and (self.urls or not self.harvest.wants_whole_sites):
            return False
        return not (known or page.get(keys.LEAF)) or bool(known and self._is_next(page, known))

    def _is_next(self, page: Entry, known: UrlResult) -> bool:
        """What is missing anyway is a target, unless the curator chose others."""
        return known.state == MISSING and known.via == page.url and not page.get(keys.LEAF)

    def _given(self, url: str) -> UrlResult:
        if known := self.results.get(url):
            return known
        result = UrlResult(url, PAGE, "L", "", self.seed or "", "", GIVEN)
        self.scope.cover(lead := result.lead())
        return result._replace(seed=lead.seed)

    def _spelt(self, text: str) -> str:
        """Without a scheme, a URL is spelt as the harvest knows it."""
        try:
            url, is_bare = parse_address(text)
        except ValueError as error:
            raise ArchiverError(f"{text!r} is not a URL: {error}") from None
        plain = "http" + url.removeprefix("https")
        return plain if is_bare and url not in self.scope.index.seeds and self.results.get(plain) else url
