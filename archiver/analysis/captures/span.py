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
    years: set[int] = field(default_factory=set)
    ends: list[int] = field(default_factory=list)  # the first and the last time, once there is one

    def add(self, times: Any) -> None:
        """An Arrow array of timestamps in microseconds."""
        self.rows += len(times)
        if len(micros := pc.unique(times).drop_null().cast("int64")):
            ends = [*self.ends, *pc.min_max(micros).as_py().values()]
            self.ends = [min(ends), max(ends)]
            self.years.update(pc.unique(pc.year(micros.cast("timestamp[us]"))).to_pylist())

    def document(self) -> dict[str, Any]:
        first, last = [iso_second(end // 1_000_000) for end in self.ends] or (None, None)
        return self.period.document() | {"first": first, "last": last, "years": sorted(self.years)}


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
    *earlier, last = period["years"]
    return (
        f"this merges captures of {', '.join(map(str, earlier))} and {last}. "
        "Choose a period with --from and --to, or a harvest with --crawl"
    )
