"""When the captures behind a result were made, so that no result mixes the years in silence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import pyarrow.compute as pc

from archiver.analysis.captures.period import ALWAYS, Period
from archiver.collection.times import iso_second

FAR_APART = timedelta(days=366)


@dataclass
class Span:
    period: Period = ALWAYS  # what was asked for
    rows: int = 0
    ends: list[int] = field(default_factory=list)  # the first and the last time, once there is one

    def add(self, times: Any) -> None:
        """An Arrow array of timestamps in microseconds."""
        self.rows += len(times)
        if len(times) > times.null_count:
            ends = [*self.ends, *pc.min_max(times.cast("int64")).as_py().values()]
            self.ends = [min(ends), max(ends)]

    def document(self) -> dict[str, Any]:
        first, last = [iso_second(end // 1_000_000) for end in self.ends] or (None, None)
        return self.period.document() | {"first": first, "last": last}


def captured_in(period: Mapping[str, Any]) -> str:
    """For a subtitle, from a `Span.document`. Empty if nothing has a date."""
    if not period["first"]:
        return ""
    first, last = period["first"][:10], period["last"][:10]
    return f"captured on {first}" if first == last else f"captured from {first} to {last}"


def mixed_years(period: Mapping[str, Any]) -> str | None:
    """A warning, if a `Span.document` is longer than a year and the user did not choose both its ends."""
    if not period["first"] or (period["from"] and period["to"]):
        return None
    if datetime.fromisoformat(period["last"]) - datetime.fromisoformat(period["first"]) <= FAR_APART:
        return None
    return (
        f"this merges captures from {period['first'][:4]} to {period['last'][:4]}. "
        "Choose a period with --from and --to, or a harvest with --crawl"
    )
