"""Revisits that ended without a capture, and where traps were cut. Only the crawl logs know of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from archiver.collection.layout import Collection
from archiver.collection.times import to_micros
from archiver.crawls.folder import LOG, crawls_of, state_of
from archiver.crawls.log import LogLine, parse_line
from archiver.frontier import reasons
from archiver.refresh.state import RefreshState

LINES_AT_ONCE = 10_000
_TRAP = reasons.STATUS[reasons.TRAP]
_ADD = "INSERT OR IGNORE INTO misses VALUES (?, ?, ?)"


class Miss(NamedTuple):
    micros: int
    is_failure: bool  # or else a rule kept it out, such as robots.txt


def read_misses(collection: Collection, refresh_state: RefreshState) -> dict[str, list[Miss]]:
    """By URL, in order of time."""
    read_logs(collection, refresh_state)
    misses = defaultdict(list)
    for url, micros, is_failure in miss_rows(refresh_state):
        misses[url].append(Miss(micros, bool(is_failure)))
    return dict(misses)


def read_logs(collection: Collection, refresh_state: RefreshState) -> None:
    for crawl in crawls_of(collection, LOG):
        _catch_up(crawl / LOG, refresh_state, is_refresh="refresh" in state_of(crawl).get("job", {}))


def miss_rows(refresh_state: RefreshState) -> list[Sequence[Any]]:
    return refresh_state.db.execute("SELECT * FROM misses ORDER BY url, micros").fetchall()


def add_misses(refresh_state: RefreshState, rows: Iterable[Sequence[Any]]) -> None:
    with refresh_state.transaction() as db:
        db.executemany(_ADD, rows)


def cut_rows(refresh_state: RefreshState) -> list[Sequence[Any]]:
    return [*refresh_state.starting_with("cut/")]


def earlier_cut(url: str, refresh_state: RefreshState) -> str:
    """The reason, if a crawl took this URL for a part of a trap. It knows what `read_misses` has read."""
    return refresh_state.get(f"cut/{url}") or ""


def _catch_up(path: Path, refresh_state: RefreshState, is_refresh: bool) -> None:
    wanted = b"Z -" if is_refresh else b"Z %d " % _TRAP
    name = f"log/{path.parent.name}"
    with path.open("rb") as log:
        offset = log.seek(int(refresh_state.get(name) or 0))
        while lines := [line for line in islice(log, LINES_AT_ONCE) if line.endswith(b"\n")]:
            offset += sum(map(len, lines))
            texts = (line.decode(errors="replace") for line in lines if wanted in line)
            parsed = [line for line in map(parse_line, texts) if line]
            rows = [row for line in parsed if is_refresh and (row := _row(line))]
            with refresh_state.transaction() as db:
                db.executemany(_ADD, rows)
                for line in parsed:
                    if line.status == _TRAP and line.annotations:
                        refresh_state.set(f"cut/{line.url}", line.annotations[0])
                refresh_state.set(name, offset)
            log.seek(offset)


def _row(line: LogLine) -> tuple[str, int, bool] | None:
    cause = reasons.cause_of(line.annotations[0]) if line.annotations else ""
    if line.status >= 0 or cause in (reasons.SCOPE, reasons.EXCLUDED):
        return None
    return line.url, to_micros(line.time), cause in reasons.FAILURES
