"""The answer about one URL."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from archiver.terminal import counted

HOPS_SHOWN = 10  # at each end of a long path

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


def describe(answer: Answer) -> Iterator[str]:
    yield f"{answer.url}: {answer.state}{f' (crawl {answer.crawl})' if answer.crawl else ''}"
    yield answer.reason
    yield from map(_capture_line, answer.captures)
    yield from answer.notes
    if hops := [f"  {hop.kind:<8} {hop.url}" for hop in answer.hops]:
        if len(hops) > 3 * HOPS_SHOWN:
            hops[HOPS_SHOWN:-HOPS_SHOWN] = [f"  ({len(hops) - 2 * HOPS_SHOWN:,} more; --json lists them)"]
        yield from ("The path from the seed:", *hops)
    if answer.remedy:
        yield answer.remedy


def _capture_line(capture: dict[str, Any]) -> str:
    place = "the answer to a POST" if capture.get("method") else "not in any index yet"
    facts = (
        f"{capture['time']} {capture['status']} {capture['type']}",
        "" if capture["size"] is None else counted(capture["size"], "byte"),
        capture["revisit"] and "revisit",
        capture["truncated"] and f"truncated ({capture['truncated']})",
        f"in {capture['warc']} at {capture['offset']}" if capture["warc"] else place,
    )
    return "  " + ", ".join(filter(None, facts))
