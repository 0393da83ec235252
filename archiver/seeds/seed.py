"""A starting point of a crawl, with the curator's wishes for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

Extent = Literal["page", "prefix", "host", "domain"]


@dataclass(slots=True, frozen=True)
class Seed:
    """None leaves a choice to the spider or the settings."""

    url: str
    line: int = 0
    bare: bool = False  # written without a scheme: `url` is https, and http is tried next
    scope: Extent | None = None
    max_pages: int | None = None
    max_bytes: int | None = None
    max_depth: int | None = None
    delay: float | None = None
    exclude: tuple[str, ...] = ()
    robots: Literal["obey", "ignore"] | None = None
    frequency: str | None = None
    category: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    extra_hops: int | None = None
    render: str | None = None  # auto, always or never
    not_traps: tuple[str, ...] = ()


_FIELDS = [field.name for field in fields(Seed)]


def set_fields(seed: Seed) -> dict[str, object]:
    """To store as JSON."""
    return {name: value for name in _FIELDS if (value := getattr(seed, name)) is not None}


def stored_seed(stored: dict[str, Any]) -> Seed:
    """From its JSON."""
    patterns: dict[str, Any] = {name: tuple(stored.get(name, ())) for name in ("exclude", "not_traps")}
    return Seed(**stored | patterns)


@dataclass(slots=True, frozen=True)
class Rejected:
    line: int
    text: str
    reason: str


@dataclass(slots=True, frozen=True)
class Duplicate(Rejected):
    """A line that asks for just what an earlier one did, so nothing is lost by leaving it out."""

    first_line: int
