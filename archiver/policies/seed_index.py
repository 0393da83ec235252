"""Which seed a URL belongs to: the most specific one whose scope covers it."""

from collections.abc import Iterator, Mapping
from typing import Any

from archiver.policies.seed_store import Lookup, SeedStore, spelling_of
from archiver.seeds import Exclusions, Seed
from archiver.seeds.seed import Extent
from archiver.web.urls import host_of, origin_of
from archiver.web.urls.domains import domain_of

__all__ = ["SeedIndex", "cover_of", "spelling_of"]

IN_MEMORY = 10_000  # seeds; an index with more moves to disk


def cover_of(url: str, extent: Extent) -> str:
    """What a seed's scope takes in: a domain's name, the start of URLs, or the one URL."""
    if extent == "domain":
        return domain_of(host_of(url))
    if extent == "host":
        return origin_of(url) + "/"
    return url if extent == "page" else url[: url.partition("?")[0].rindex("/") + 1]


def _site(spelling: str) -> str:
    return spelling[: spelling.index("/") + 1]


class Seeds(Mapping[str, Seed]):
    """By URL. It stays the same object when its index moves to disk, so others may hold on to it."""

    def __init__(self) -> None:
        self.store: SeedStore | None = None
        self._own: dict[str, Seed] = {}
        self.get = self._own.get  # type: ignore[method-assign]  # it is asked for every link

    def move_to(self, store: SeedStore) -> None:
        self.store, self._own = store, {}
        self.get = store.seeds.get  # type: ignore[method-assign]

    def __setitem__(self, url: str, seed: Seed) -> None:
        """Changes a seed's options, but not its scope."""
        if self.store:
            self.store.add(seed, self.store.extents[url])
        else:
            self._own[url] = seed

    def __getitem__(self, url: str) -> Seed:
        return self.store.seeds[url] if self.store else self._own[url]

    def __contains__(self, url: object) -> bool:
        return self.get(url) is not None  # type: ignore[call-overload]

    def __iter__(self) -> Iterator[str]:
        return self.store.urls() if self.store else iter(self._own)

    def __len__(self) -> int:
        return self.store.count() if self.store else len(self._own)


class SeedIndex:
    def __init__(self) -> None:
        self.seeds = Seeds()
        self.extents: dict[str, Extent] | Lookup[Extent] = {}
        self.exclusions: dict[str, Exclusions] | Lookup[Exclusions] = {}
        self.delays: dict[str, float] = {}  # by host without "www.", or by "." and a domain
        self.not_traps: dict[str, None] = {}  # the patterns of all seeds
        # Each is a dict, or else the store's look-up.
        self._pages: Any = {}  # the seeds, by their spelling
        self._covers: Any = {}  # by the spelling of their prefix, or by their domain
        self._longest_prefix: Any = {}  # by site
        self._whole_sites: Any = {}  # a seed that wants more than one page there
        self._has_domains = False

    def add(self, seed: Seed, extent: Extent) -> None:
        cover = "" if extent == "page" else cover_of(seed.url, extent)
        cover = spelling_of(cover) if "/" in cover else cover
        if store := self.seeds.store:
            store.add(seed, extent, cover)
        else:
            self._keep(seed, extent, cover)
        if seed.not_traps:
            self.not_traps |= dict.fromkeys(seed.not_traps)
        if seed.delay is not None:
            name = f".{cover}" if extent == "domain" else host_of(seed.url).removeprefix("www.")
            self.delays[name] = max(seed.delay, self.delays.get(name, 0))

    def use(self, store: SeedStore) -> None:
        """In place of the seeds that it has."""
        self.seeds.move_to(store)
        self.extents, self.exclusions, self._has_domains = store.extents, store.exclusions, True
        self._pages, self._covers = store.pages, store.covers
        self._longest_prefix, self._whole_sites = store.longest_prefix, store.whole_sites

    def _keep(self, seed: Seed, extent: Extent, cover: str) -> None:
        assert isinstance(self.extents, dict) and isinstance(self.exclusions, dict)
        url = seed.url
        self.seeds[url], self.extents[url] = seed, extent
        self._pages.setdefault(spelling_of(url), []).append(url)
        if cover:
            self._covers.setdefault(cover, []).append(url)
        self._has_domains |= extent == "domain"
        if "/" in cover:
            site = _site(cover)
            self._longest_prefix[site] = max(len(cover), self._longest_prefix.get(site, 0))
            self._whole_sites.setdefault(site, url)
        if seed.exclude:
            self.exclusions[url] = Exclusions(seed.exclude)
        else:
            self.exclusions.pop(url, None)
        if len(self.extents) > IN_MEMORY:
            self._move_to_disk()

    def _move_to_disk(self) -> None:
        store = SeedStore()
        for url, seed in self.seeds.items():
            store.add(seed, self.extents[url])
        for name, urls in self._covers.items():
            for url in urls:
                store.add_cover(name, url)
        self.use(store)

    def find(self, url: str, host: str, preferred: str = "") -> str | None:
        """The URL of the seed. Among equally specific ones, `preferred` wins, and else the first."""
        spelling = spelling_of(url)
        found: list[str] | None = self._pages.get(spelling)
        if not found and (end := self._longest_prefix.get(_site(spelling), 0)):
            while not found and (end := spelling.rfind("/", 0, end)) > 0:
                found = self._covers.get(spelling[: end + 1])
        if not found and self._has_domains:
            found = self._covers.get(domain_of(host))
        if not found:
            return None
        return preferred if len(found) > 1 and preferred in found else found[0]

    def seed_of_site(self, origin: str) -> str | None:
        """A seed that the origin's sitemaps may hold pages for."""
        url = origin + "/"
        seeds = self._covers.get(domain_of(host_of(url)))
        seed: str | None = self._whole_sites.get(spelling_of(url)) or (seeds[0] if seeds else None)
        return seed

    def delay(self, host: str) -> float | None:
        if not self.delays:
            return None
        return self.delays.get(host.removeprefix("www."), self.delays.get(f".{domain_of(host)}"))
