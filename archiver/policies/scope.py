"""What belongs in a crawl: rules in order, of which the first that applies decides."""

from collections.abc import Sequence

from archiver.frontier import keys, reasons
from archiver.frontier.entry import PAGE, ROBOTS, SITEMAP, Entry
from archiver.policies.limits import Quotas
from archiver.policies.reach import Reach
from archiver.policies.seed_index import SeedIndex
from archiver.seeds import Exclusions, Seed

Decision = tuple[bool, str]  # whether the URL is in, and the deciding rule

MAX_REDIRECTS = 20
MAX_EMBED_CHAIN = 25  # a style sheet or module that imports one that imports another
MAX_NESTED_DOCUMENTS = 4
MAX_SITEMAP_CHAIN = 5
MAX_LISTING_PAGES = 10_000

_CHAINS = {"R": MAX_REDIRECTS, "E": MAX_EMBED_CHAIN, "M": MAX_SITEMAP_CHAIN}


class Scope:
    """The pages that the seeds cover, and what it takes to show them."""

    is_selective = (
        True  # it wants its sites whole: with the files that they link to, and what they do not name
    )

    def __init__(self, exclusions: Exclusions | None = None) -> None:
        self.index = SeedIndex()
        self.reach = Reach(self.index, takes_files=self.is_selective)
        self.exclusions: Exclusions | None = exclusions or None
        self.barred: Exclusions | None = None  # by a command, as are the quotas
        self.quotas: Quotas = {}

    def add(self, seed: Seed) -> None:
        self.index.add(seed, seed.scope or "prefix")

    def decide(self, entry: Entry) -> Decision:
        """Also gives a page to the seed that covers it."""
        url, hop = entry.url, entry.path[-1:]
        if self.exclusions and (pattern := self.exclusions.match(url)):
            return False, f"{reasons.EXCLUDED}:{pattern}"
        if self.barred and (pattern := self.barred.match(url)):
            return False, f"{reasons.EXCLUDED}:{pattern}"
        if entry.role == ROBOTS:
            return True, "prerequisite"
        rule = self.cover(entry) if entry.role == PAGE else None
        if (sites := entry.extra and entry.get(keys.SITES)) and not self._wants_sitemap(entry, sites):
            return False, f"{reasons.SCOPE}:{self.boundary(entry)}"
        if (own := self.index.exclusions.get(entry.seed)) and hop and (pattern := own.match(url)):
            return False, f"{reasons.EXCLUDED}:{pattern}"
        if hop in _CHAINS and _is_endless(entry, hop):
            return False, f"{reasons.DEPTH}:{'redirects' if hop == 'R' else 'nesting'}"
        if rule:
            return True, rule
        if entry.role == SITEMAP and self.reach.recall:
            self.reach.recall(entry)
        if entry.get(keys.PART) and not (entry.get(keys.OPENS) or self.index.find(url, entry.host)):
            return False, f"{reasons.SCOPE}:{self.boundary(entry)}"  # the listing of another party's bucket
        if entry.role != PAGE:
            return True, entry.role
        if hop == "R" and not entry.is_guess:
            return True, "request" if entry.get(keys.REQUEST) else "redirect"
        if rule := self.reach.outside_rule(entry):
            return True, rule
        if entry.get(keys.REQUEST):
            return True, "request"
        return False, f"{reasons.SCOPE}:{self.boundary(entry)}"

    def cover(self, entry: Entry) -> str | None:
        """The rule under which a page is one of a seed's own, if any."""
        seed = self.index.find(entry.url, entry.host, entry.seed)
        if seed is None:
            return self.reach.own_rule(entry) if entry.extra or self.reach.recall else None
        entry.seed = seed
        return self.index.extents[seed]

    def boundary(self, entry: Entry) -> str:
        """The rule that a page outside the scope fails."""
        return self.index.extents.get(entry.seed, "no-seed")

    def sitemap_seed(self, origin: str, seed: str) -> str | None:
        """The seed under which to read an origin's sitemaps, or None if its pages are not wanted."""
        return self.index.seed_of_site(origin)

    def _wants_sitemap(self, sitemap: Entry, origins: Sequence[str]) -> bool:
        for origin in origins:
            if (seed := self.sitemap_seed(origin, sitemap.seed)) is not None:
                sitemap.seed = seed
                return True
        return False


def _is_endless(entry: Entry, hop: str) -> bool:
    if entry.extra and entry.get(keys.NESTED, 0) > MAX_NESTED_DOCUMENTS:
        return True
    if entry.get(keys.PART, 0) > MAX_LISTING_PAGES:
        return True
    if hop == "M" and entry.role == PAGE:
        return False
    return len(entry.path) - len(entry.path.rstrip(hop + "R")) > _CHAINS[hop]
