"""A crawl's limits, and the quotas given to it under way, which win over the seed list and the settings."""

from dataclasses import dataclass, replace
from typing import Any

from archiver.seeds import Seed
from archiver.web.urls.domains import domain_of

EVERYWHERE = ""
_OF_SEED = {"pages": "max_pages", "bytes": "max_bytes", "depth": "max_depth"}
_OF_DOMAIN = {"pages": "domain_pages", "bytes": "domain_bytes", "depth": "depth"}

Quotas = dict[str, dict[str, int]]  # by seed URL, domain or EVERYWHERE, and then by kind


@dataclass(frozen=True)
class Limits:
    """None is no limit. A seed's own limits replace these."""

    depth: int | None = None
    is_depth_exact: bool = True
    domain_pages: int | None = None
    domain_bytes: int | None = None
    obeys_robots: bool = True


def amend(quotas: Quotas, seed: Seed | None, host: str, limits: Limits) -> tuple[Seed | None, Limits]:
    """The seed and the limits as they hold at a host. The most specific quota of each kind wins."""
    wide = quotas.get(EVERYWHERE, {}) | quotas.get(domain_of(host), {})
    if seed and (own := dict.fromkeys(wide) | quotas.get(seed.url, {})):
        seed = replace(seed, **_named(own, _OF_SEED))
    return seed, replace(limits, **_named(wide, _OF_DOMAIN)) if wide else limits


def _named(values: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    return {names[kind]: value for kind, value in values.items()}
