"""What the machines of a refresh tell each other, so that each has the whole history.

News is a list of rows. Hearing a row twice does no harm, and neither does the order of the machines.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from archiver.collection.access import Access
from archiver.collection.indexes.catalog import Visit
from archiver.collection.layout import Collection
from archiver.collection.takedown_edits import take_down
from archiver.errors import ArchiverError
from archiver.frontier.entry import EMBED, ROBOTS
from archiver.refresh.allowance import adopt_clock, clock_of
from archiver.refresh.elsewhere import Extent, WholeCatalog, stylesheet_fact
from archiver.refresh.finds import Finds
from archiver.refresh.lists import list_rows
from archiver.refresh.misses import add_misses, cut_rows, miss_rows, read_logs
from archiver.refresh.state import RefreshState
from archiver.refresh.versions import Versions

Row = tuple[Any, ...]  # its kind, and then its fields
VISIT, FACT, MISS, FIND, CLOCK, TAKEDOWN = "visit", "fact", "miss", "find", "clock", "takedown"
ROWS_AT_ONCE = 2_000


class Listener:
    """What another machine is known to have."""

    def __init__(self, extents: Mapping[str, Extent]) -> None:
        self.offsets = {warc: extent[0] for warc, extent in extents.items()}
        self.last_row: int | None = None  # of the catalog
        self.told: set[Row] = set()  # all but the visits and their facts
        self.untold: Iterator[Row] | None = None


class News:
    """For one thread at a time."""

    def __init__(self, collection: Collection) -> None:
        self._collection, self.catalog = collection, WholeCatalog(collection)
        self.state = RefreshState(collection)
        self._versions, self._finds = Versions(collection, self.catalog, self.state), Finds(self.state)

    def close(self) -> None:
        self.catalog.close()
        self.state.close()

    def extents(self) -> dict[str, Extent]:
        self.catalog.catch_up()
        return self.catalog.extents()

    def tell(self, listener: Listener) -> list[Row]:
        """The next part of a round. The round is over when `listener.untold` is None."""
        listener.untold = listener.untold or self._untold(listener)
        rows = list(islice(listener.untold, ROWS_AT_ONCE))
        if len(rows) < ROWS_AT_ONCE:
            listener.untold = None
        return rows

    def hear(self, rows: Sequence[Sequence[Any]], listeners: Iterable[Listener]) -> None:
        """The `listeners` hear the same from the machine that says it."""
        kinds: dict[str, list[Any]] = defaultdict(list)
        for kind, *fields in rows:
            kinds[kind].append(fields)
        if kinds[TAKEDOWN]:
            self._take_down([text for (text,) in kinds[TAKEDOWN]])
        self.state.set_all(kinds[FACT])
        self.catalog.add_elsewhere(map(Visit._make, kinds[VISIT]))
        add_misses(self.state, kinds[MISS])
        self._finds.merge(kinds[FIND])
        for clock in kinds[CLOCK]:
            adopt_clock(self.state, clock)
        for listener in listeners:
            listener.told.update(
                (kind, *row) for kind in (MISS, FIND, CLOCK, TAKEDOWN) for row in kinds[kind]
            )

    def _take_down(self, entries: list[str]) -> None:
        """This machine may fetch any page, and so must hide what the others hide."""
        try:
            take_down(self._collection, entries)
        except ArchiverError as error:
            raise ArchiverError(
                f"another machine has taken down {', '.join(entries)}, but {error}"
            ) from error

    def _untold(self, listener: Listener) -> Iterator[Row]:
        self.catalog.catch_up()
        if listener.last_row is None:  # also what it has heard itself, since that machine may be away
            listener.last_row = 0
            yield from ((FACT, *row) for row in list_rows(self.state))
            for _, visit in self.catalog.added_after(0, is_elsewhere=True):
                yield from self._rows_of(visit, listener)
        for number, visit in self.catalog.added_after(listener.last_row, is_elsewhere=False):
            listener.last_row = number
            yield from self._rows_of(visit, listener)
        read_logs(self._collection, self.state)
        tables = {FACT: cut_rows(self.state), MISS: miss_rows(self.state), FIND: self._finds.rows()}
        tables[CLOCK] = [clock_of(self.state)]
        with suppress(ArchiverError):  # replay shows nothing until the list is mended, and says why
            tables[TAKEDOWN] = [(entry.text,) for entry in Access.of(self._collection).entries]
        for kind, table in tables.items():
            for fields in table:
                if (row := (kind, *fields)) not in listener.told:
                    listener.told.add(row)
                    yield row

    def _rows_of(self, visit: Visit, listener: Listener) -> Iterator[Row]:
        """First what the listener would have to read the capture for."""
        if visit.offset <= listener.offsets.get(visit.warc, -1):
            return
        if visit.role != ROBOTS:
            yield from ((FACT, *fact) for fact in self._versions.facts(visit))
        if visit.role == EMBED and self.catalog.is_stylesheet(visit.url):
            yield FACT, stylesheet_fact(visit.url), "yes"
        yield VISIT, *visit
