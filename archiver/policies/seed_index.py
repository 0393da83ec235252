"""Which seed a URL belongs to: the most specific one whose scope covers it."""

from archiver.seeds import Exclusions, Seed
from archiver.seeds.seed import Extent
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of


def spelling_of(url: str) -> str:
    """A URL without what scope ignores: its scheme and "www."."""
    return url[url.index("//") + 2 :].removeprefix("www.")


def _site(spelling: str) -> str:
    return spelling[: spelling.index("/") + 1]


class SeedIndex:
    def __init__(self) -> None:
        self.seeds: dict[str, Seed] = {}
        self.extents: dict[str, Extent] = {}
        self.exclusions: dict[str, Exclusions] = {}
        self._pages: dict[str, list[str]] = {}
        self._prefixes: dict[str, list[str]] = {}
        self._longest_prefix: dict[str, int] = {}  # by site
        self._domains: dict[str, list[str]] = {}
        self._whole_sites: dict[str, str] = {}  # a seed that wants more than one page there
        self.delays: dict[str, float] = {}  # by host without "www.", or by "." and a domain

    def add(self, seed: Seed, extent: Extent) -> None:
        url, spelling, host = seed.url, spelling_of(seed.url), host_of(seed.url)
        site = _site(spelling)
        self.seeds[url], self.extents[url] = seed, extent
        self._pages.setdefault(spelling, []).append(url)
        if extent == "domain":
            self._domains.setdefault(domain_of(host), []).append(url)
        elif extent != "page":
            prefix = site if extent == "host" else spelling[: spelling.partition("?")[0].rindex("/") + 1]
            self._prefixes.setdefault(prefix, []).append(url)
            self._longest_prefix[site] = max(len(prefix), self._longest_prefix.get(site, 0))
            self._whole_sites.setdefault(site, url)
        if seed.exclude:
            self.exclusions[url] = Exclusions(seed.exclude)
        if seed.delay is not None:
            name = f".{domain_of(host)}" if extent == "domain" else host.removeprefix("www.")
            self.delays[name] = max(seed.delay, self.delays.get(name, 0))

    @property
    def not_traps(self) -> list[str]:
        return [pattern for seed in self.seeds.values() for pattern in seed.not_traps]

    def find(self, url: str, host: str, preferred: str = "") -> str | None:
        """The URL of the seed. Among equally specific ones, `preferred` wins, and else the first."""
        spelling = spelling_of(url)
        found = self._pages.get(spelling)
        if not found and (end := self._longest_prefix.get(_site(spelling), 0)):
            while not found and (end := spelling.rfind("/", 0, end)) > 0:
                found = self._prefixes.get(spelling[: end + 1])
        if not found and self._domains:
            found = self._domains.get(domain_of(host))
        if not found:
            return None
        return preferred if len(found) > 1 and preferred in found else found[0]

    def seed_of_site(self, origin: str) -> str | None:
        """A seed that the origin's sitemaps may hold pages for."""
        url = origin + "/"
        seeds = self._domains.get(domain_of(host_of(url)))
        return self._whole_sites.get(spelling_of(url)) or (seeds[0] if seeds else None)

    def delay(self, host: str) -> float | None:
        if not self.delays:
            return None
        return self.delays.get(host.removeprefix("www."), self.delays.get(f".{domain_of(host)}"))
