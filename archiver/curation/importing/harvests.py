"""Tells the harvests of imported files apart, and writes the record of each."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from archiver.collection.layout import IMPORTED as MARK
from archiver.collection.layout import Collection, crawl_of
from archiver.collection.times import iso_second, timestamp
from archiver.crawls.folder import FORMAT_VERSION, IMPORTED_JOB, STATE, state_of
from archiver.curation.importing.origins import Origin, imported, read_origin
from archiver.files import write_json

DAY = 86_400_000_000
MAX_GAP = 3 * DAY  # between the files of one harvest
MAX_PAUSE = 60 * DAY  # if their numbers show that it went on


@dataclass
class Harvest:
    name: str
    first: int
    last: int
    serial: int | None = None
    first_pages: set[str] = field(default_factory=set)

    def add(self, origin: Origin) -> None:
        self.first, self.last = min(self.first, origin.first), max(self.last, origin.last)
        if origin.serial is not None:
            self.serial = max(self.serial or 0, origin.serial)
        self.first_pages.add(origin.first_page)

    def gap_to(self, origin: Origin) -> int:
        return max(origin.first - self.last, self.first - origin.last, 0)

    def takes(self, origin: Origin) -> bool:
        if origin.label_is_unique or not (gap := self.gap_to(origin)):
            return True
        if origin.first_page and origin.first_page in self.first_pages:  # it starts at the same seed again
            return False
        goes_on = self.serial is not None and (origin.serial or 0) > self.serial and origin.first > self.last
        return gap <= (MAX_PAUSE if goes_on else MAX_GAP)


def spans_harvests(origin: Origin) -> bool:
    """Such a file stays by itself, or it would join all harvests between its ends into one."""
    return origin.last - origin.first > MAX_PAUSE and not origin.label_is_unique


def origins_by_harvest(collection: Collection) -> dict[str, list[Origin]]:
    found = defaultdict(list)
    for warc in imported(collection):
        if origin := read_origin(collection, warc):
            found[crawl_of(warc) or ""].append(origin)
    return found


def assign(collection: Collection, new: list[Origin], crawl: str | None) -> dict[str, Origin]:
    """The name of each file in the collection, which starts with that of its harvest."""
    if crawl:
        return {_file_name(crawl, origin): origin for origin in new}
    earlier = origins_by_harvest(collection)
    taken = {folder.name.lower() for folder in collection.crawls.iterdir()} | set(map(str.lower, earlier))
    by_label: dict[str, dict[str, Harvest]] = defaultdict(dict)

    def join(name: str, origin: Origin) -> None:
        if not spans_harvests(origin):
            by_label[_label(origin)].setdefault(name, Harvest(name, origin.first, origin.last)).add(origin)

    for name, origins in earlier.items():
        for origin in origins:
            join(name, origin)
    names = {}
    for origin in sorted(new, key=lambda origin: (origin.first, origin.key)):
        nearest = min(by_label[_label(origin)].values(), key=lambda one: one.gap_to(origin), default=None)
        fits = nearest and nearest.takes(origin) and not spans_harvests(origin)
        name = nearest.name if nearest and fits else _new_name(origin, taken)
        taken.add(name)
        join(name, origin)
        names[_file_name(name, origin)] = origin
    return names


def _label(origin: Origin) -> str:
    return origin.label or origin.software


def _new_name(origin: Origin, taken: set[str]) -> str:
    plain = unicodedata.normalize("NFKD", origin.label).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall(r"[a-z0-9]+", plain))[:60].rstrip("-")
    stem = f"{words or 'imported'}-{_stamp(origin)[:8]}"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _stamp(origin: Origin) -> str:
    return timestamp(origin.first).zfill(14)[-14:]


def _file_name(harvest: str, origin: Origin) -> str:
    return f"{harvest}-{_stamp(origin)}-{origin.key}{MARK}{origin.extension}"


def record_harvests(collection: Collection) -> dict[str, dict[str, Any]]:
    """Bring the record of each imported harvest in line with its files. Returns what each says."""
    records = {}
    for name, origins in origins_by_harvest(collection).items():
        dated = [origin for origin in origins if origin.first] or origins
        records[name] = about = {
            "label": ", ".join(sorted({origin.label for origin in origins} - {""})),
            "software": ", ".join(sorted({origin.software for origin in origins} - {""})),
            "first": iso_second(min(origin.first for origin in dated) // 1_000_000),
            "last": iso_second(max(origin.last for origin in dated) // 1_000_000),
            "files": len(origins),
            "captures": sum(origin.counts["captures"] for origin in origins),
            "unknown": ["seeds", "scope", "settings", "failures", "whether it ran to its end"],
        }
        folder = collection.crawl_dir(name)
        old = state_of(folder)
        state = old | {"format_version": FORMAT_VERSION, "job": IMPORTED_JOB, "started": about["first"]}
        state |= {"finished": True, "imported": about}
        if state != old:
            folder.mkdir(exist_ok=True)
            write_json(folder / STATE, state)
    return records
