"""The scope of a broad crawl: every site under some suffixes, and the seeds."""

import re

from archiver.errors import ArchiverError
from archiver.frontier.entry import Entry
from archiver.policies.scope import Scope
from archiver.seeds import Exclusions, Seed
from archiver.web.urls import host_of, normalize, target_of
from archiver.web.urls.domains import domain_of


def parse_suffixes(text: str) -> tuple[str, ...]:
    """From "nl, .frl" to (".frl", ".nl")."""
    suffixes = set()
    for word in filter(None, re.split(r"[\s,;]+", text)) if text.strip(" ,;") else [text]:
        name = word.removeprefix("*").strip(".")
        if not re.fullmatch(r"[^\s/:@?#*,;]+", name) or not (url := normalize(f"http://a.{name}/")):
            raise ArchiverError(f"argument tlds: {word!r} is not a suffix; write it like tlds=nl,frl")
        suffixes.add(host_of(url)[1:])
    return tuple(sorted(suffixes))


class NationalScope(Scope):
    """Keeps only the seeds that add to the suffixes or have options, so a registry's list costs no memory."""

    is_selective = False

    def __init__(self, suffixes: tuple[str, ...], exclusions: Exclusions | None = None) -> None:
        super().__init__(exclusions)
        self.suffixes = suffixes
        self._suffixes = (*suffixes, *(f"{suffix}." for suffix in suffixes))

    def add(self, seed: Seed) -> None:
        host = host_of(seed.url)
        options = (
            seed.scope,
            seed.max_pages,
            seed.max_bytes,
            seed.max_depth,
            seed.delay,
            seed.robots,
            seed.extra_hops,
            seed.render,
        )
        if (
            not self._is_national(host)
            or seed.exclude
            or seed.not_traps
            or options.count(None) < len(options)
        ):
            is_whole = target_of(seed.url) == "/" and host.removeprefix("www.") == domain_of(host)
            self.index.add(seed, seed.scope or ("domain" if is_whole else "prefix"))

    def cover(self, entry: Entry) -> str | None:
        if self.index.extents and (rule := super().cover(entry)):
            return rule
        if not self._is_national(entry.host):
            return None
        if entry.seed in self.index.extents:
            entry.seed = ""  # that seed's limits are for its own pages
        return "suffix"

    def boundary(self, entry: Entry) -> str:
        return "suffix"

    def sitemap_seed(self, origin: str, seed: str) -> str | None:
        if own := super().sitemap_seed(origin, seed):
            return own
        if not self._is_national(host_of(origin + "/")):
            return None
        return "" if seed in self.index.seeds else seed

    def _is_national(self, host: str) -> bool:
        return host.endswith(self._suffixes) or f".{host}" in self._suffixes
