"""Checks what it is given, starts pywb, and says where to look."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from archiver.collection.indexes.cdxj import read_index
from archiver.collection.layout import Collection, is_imported
from archiver.crawls.folder import LOG
from archiver.crawls.log import parse_line
from archiver.curation.replay.captures import Captures
from archiver.curation.replay.endpoint import serving
from archiver.curation.replay.environment import find_wayback
from archiver.curation.replay.server import free_port, route_name, running
from archiver.curation.takedowns import unmatched_warnings
from archiver.errors import ArchiverError
from archiver.refresh.view import FOLDER, INDEX, check_view
from archiver.seeds import blank_passwords
from archiver.terminal import counted

SEEDS_SHOWN = 5
SEEDS_TRIED = 25
LOG_LINES_READ = 50_000


def serve(
    collection: Collection,
    port: int,
    takedown: Path | None,
    wayback: Path | None,
    say: Callable[[str], None],
    *,
    current: bool = False,
    baselines: Sequence[Collection] = (),
) -> None:
    """Runs until it is interrupted. The collection's own takedown list always applies."""
    captures = Captures(collection, say, takedown, _view(collection) if current else None, baselines)
    free_port(port)  # before a set-up that takes a while, and again after it
    program, name = find_wayback(wayback, say), FOLDER if current else route_name(collection)
    with serving(captures) as source, running(program, collection, name, source, free_port(port)) as pywb:
        seeds = (url for url in islice(_captured_seeds(collection), SEEDS_TRIED) if captures.answer(url, ""))
        say(f"Replaying {collection.root} at {pywb.address}")
        for url in islice(seeds, SEEDS_SHOWN):
            say(f"  {pywb.address}{blank_passwords(url)}")
        for path, count in Counter(entry.path for entry in captures.access.entries).items():
            say(f"{counted(count, 'takedown')} from {path}. A change applies at once.")
        for warning in unmatched_warnings(collection, captures.access):
            say(warning)
        if not current and (unsealed := collection.open_warcs()):
            say(f"Not shown until sealed: {counted(len(unsealed), 'open WARC')}.")
        if away := [warc for warc in collection.sealed_warcs() if not collection.warc_path(warc).exists()]:
            say(f"Not shown: {counted(len(away), 'imported file')} out of reach. See `archiver verify`.")
        say("Ctrl-C stops it.")
        raise pywb.failure(f"ended with status {pywb.process.wait()}")


def _view(collection: Collection) -> Path:
    check_view(collection)
    if not (collection.root / FOLDER / INDEX).exists():
        raise ArchiverError(
            f"{collection.root} has no current view, which `scrapy crawl refresh` makes. Leave out --current"
        )
    return collection.root / FOLDER


def _captured_seeds(collection: Collection) -> Iterator[str]:
    """From the starts of the logs, the latest first. Then a page of each imported file."""
    seen = set()
    for path in sorted(collection.crawls.glob(f"*/{LOG}"), key=os.path.getmtime, reverse=True):
        with path.open(encoding="utf-8", errors="replace") as log:
            for line in map(parse_line, islice(log, LOG_LINES_READ)):
                if line and not line.hop_path and 200 <= line.status < 400 and line.url not in seen:
                    seen.add(line.url)
                    yield line.url
    for warc in filter(is_imported, reversed(collection.sealed_warcs())):
        with suppress(ArchiverError):
            for url, status, mime in islice(
                read_index(collection, warc, "url", "status", "mime"), LOG_LINES_READ
            ):
                if (status, mime) == ("200", "text/html") and url not in seen:
                    seen.add(url)
                    yield url
                    break
