"""Sets the rows of a list beside the register: which are new, and which it has already."""

from collections import defaultdict
from datetime import date
from typing import Any, NamedTuple

from archiver.ui.sites.cells import DATES
from archiver.ui.sites.models import KnownCollection, Permission, Site
from archiver.ui.sites.reading import Values
from archiver.ui.sites.rights import kept_rules


class Row(NamedTuple):
    line: int
    values: Values
    other: Any = None  # the site or line that it repeats
    changes: Values | None = None  # that it would make to that site


class Comparison:
    def __init__(self, collection: KnownCollection, rows: list[tuple[int, Values]]) -> None:
        self.new: list[Row] = []
        self.same: list[Row] = []  # in this collection, and the list says nothing new
        self.differing: list[Row] = []
        self.alike: list[Row] = []  # in this collection, with http for https or the like
        self.alike_in_list: list[Row] = []  # these three are among the new ones
        self.elsewhere: list[Row] = []
        self.refused_before: list[Row] = []

        here = {site.url: site for site in collection.sites.all()}
        near = {likeness(url): site for url, site in here.items()}
        abroad = defaultdict(list)
        others = Site.objects.exclude(collection=collection)
        for other in others.values("pk", "url", "permission", "collection__name"):
            abroad[likeness(other["url"])].append(other)
        refusals = {
            likeness(url)
            for url in kept_rules().filter(permission=Permission.REFUSED).values_list("url", flat=True)
        }
        first_lines: dict[str, int] = {}
        for line, stored in rows:
            values: Values = stored | {
                name: date.fromisoformat(stored[name]) for name in DATES if stored.get(name)
            }
            key = likeness(values["url"])
            if site := here.get(values["url"]):
                changes = _changes(site, values)
                (self.differing if changes else self.same).append(Row(line, values, site, changes))
            elif key in near:
                self.alike.append(row := Row(line, values, near[key], _changes(near[key], values)))
                self.differing += [row] if row.changes else []
            else:
                self.new.append(Row(line, values))
                if key in first_lines:
                    self.alike_in_list.append(Row(line, values, first_lines[key]))
                if key in refusals:
                    self.refused_before.append(Row(line, values))
                first_lines.setdefault(key, line)
                self.elsewhere += [Row(line, values, other) for other in abroad.get(key, ())]
        self.elsewhere.sort(key=lambda row: row.other["permission"] != Permission.REFUSED)

    @property
    def known(self) -> int:
        return len({(row.line, row.values["url"]) for row in self.same + self.differing + self.alike})


def likeness(url: str) -> str:
    """The same for addresses that nearly always lead to one site."""
    return url.partition("://")[2].removeprefix("www.").removesuffix("/")


def _changes(site: Site, values: Values) -> Values:
    """An empty cell leaves a field as it is, so a list without rights lifts none."""
    values = values | {"url": site.url, "bare": site.bare, "metadata": site.metadata | values["metadata"]}
    return {name: value for name, value in values.items() if value != getattr(site, name)}


def spellings(url: str) -> list[str]:
    """All that have this address's `likeness`."""
    starts = ("https://", "http://", "https://www.", "http://www.")
    return [start + likeness(url) + end for start in starts for end in ("", "/")]
