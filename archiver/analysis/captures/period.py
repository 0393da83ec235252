"""The part of an archive's history that a study keeps: a span of time, some harvests, or both."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Self

from archiver.collection.layout import Collection, crawl_of
from archiver.collection.times import iso_second, to_micros
from archiver.crawls.folder import crawls_of, patches_of
from archiver.errors import ArchiverError

_DATE = re.compile(
    r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?(?:\.\d+)?Z?)?)?)?|"
    r"(\d{4})(\d\d)(?:(\d\d)(?:(\d\d)(?:(\d\d)(\d\d)?)?)?)?",  # as in a replay address
    re.ASCII,
)
_STEPS = {3: timedelta(days=1), 4: timedelta(hours=1), 5: timedelta(minutes=1), 6: timedelta(seconds=1)}


@dataclass(frozen=True)
class Period:
    """In microseconds since the epoch. `end` is the first moment after it."""

    start: int | None = None
    end: int | None = None
    crawls: tuple[str, ...] = ()

    @classmethod
    def parse(cls, since: str | None, until: str | None, crawls: Iterable[str] = ()) -> Self:
        """Both ends count in full: from 2008 to 2008 is that whole year."""
        start = None if since is None else _bounds(since, "--from")[0]
        end = None if until is None else _bounds(until, "--to")[1]
        if start is not None and end is not None and start >= end:
            raise ArchiverError(f"--from {since} comes after --to {until}")
        return cls(start, end, tuple(dict.fromkeys(crawls)))

    def __bool__(self) -> bool:
        return self.is_bounded or bool(self.crawls)

    @property
    def is_bounded(self) -> bool:
        return self.start is not None or self.end is not None

    def holds(self, micros: int) -> bool:
        return (self.start is None or self.start <= micros) and (self.end is None or micros < self.end)

    def within(self, rows: Any) -> Any:
        """An Arrow table or batch, with only the rows whose `crawl_time`, in microseconds, it holds."""
        import pyarrow.compute as pc

        for bound, compare in ((self.start, pc.greater_equal), (self.end, pc.less)):
            if bound is not None:
                rows = rows.filter(compare(rows["crawl_time"].cast("int64"), bound))
        return rows

    def warcs(self, collection: Collection) -> list[str]:
        """The sealed WARCs of its harvests and their patches, or all if it names none."""
        warcs = collection.sealed_warcs()
        if not self.crawls:
            return warcs
        known = {*filter(None, map(crawl_of, warcs)), *(folder.name for folder in crawls_of(collection))}
        wanted = set(self.crawls)
        for name in self.crawls:
            if name not in known:
                names = ", ".join(sorted(known)[-20:]) or "none"
                raise ArchiverError(f"{collection.root} has no harvest {name}. It has {names}")
            wanted.update(patch.name for patch in patches_of(collection.crawl_dir(name)))
        return [warc for warc in warcs if crawl_of(warc) in wanted]

    def document(self) -> dict[str, Any]:
        """For JSON, with its first and its last second."""
        return {
            "from": None if self.start is None else iso_second(self.start // 1_000_000),
            "to": None if self.end is None else iso_second(self.end // 1_000_000 - 1),
            "crawls": list(self.crawls),
        }


ALWAYS = Period()


def _bounds(text: str, option: str) -> tuple[int, int]:
    """The start of a year, month, day or second, and that of the next."""
    match = _DATE.fullmatch(text.strip())
    parts = [int(part) for part in match.groups() if part] if match else []
    year, month, day, hour, minute, second = parts + [0, 1, 1, 0, 0, 0][len(parts) :]
    try:
        start = datetime(year, month, day, hour, minute, second, tzinfo=UTC)
        if len(parts) in _STEPS:
            end = start + _STEPS[len(parts)]
        elif len(parts) == 1 or month == 12:
            end = start.replace(year=year + 1, month=1)
        else:
            end = start.replace(month=month + 1)
    except (ValueError, OverflowError):
        raise ArchiverError(
            f"{option}: {text!r} is not a date. Write 2008, 2008-04, 2008-04-30 or 2008-04-30T12:00:00Z"
        ) from None
    return to_micros(start.timestamp()), to_micros(end.timestamp())
