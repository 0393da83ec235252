"""The answer about one URL."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

State = Literal["captured", "pending", "skipped", "failed", "unseen"]


class Hop(NamedTuple):
    url: str
    kind: str


@dataclass
class Answer:
    url: str
    state: State
    cause: str
    reason: str
    crawl: str | None = None
    remedy: str | None = None
    hops: list[Hop] = field(default_factory=list)
    captures: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)

    def document(self) -> dict[str, Any]:
        return {
            **vars(self),
            "path": [hop.url for hop in self.hops],
            "hops": [h._asdict() for h in self.hops],
        }
