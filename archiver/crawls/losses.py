"""What a collection lacks of a crawl, found by comparing the crawl's totals, its log and its indexes."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from archiver.collection.layout import Collection
from archiver.collection.warc.urns import INDEX_PREFIXES
from archiver.crawls.folder import LOG, is_on_redis, own_totals, state_of, summary_of
from archiver.crawls.log import read_fields
from archiver.terminal import counted

# Keys of crawl.json
ELSEWHERE = "urls_elsewhere"  # what the merged logs lack of the totals
ACCEPTED = "accepted_losses"

# Links to other sites are logged and not counted, and a guess is counted as that whatever kept it out.
_UNCOMPARED, _OUT_OF_SCOPE = ("scope", "guess"), -5000


def unlogged(totals: Mapping[str, Any], folder: Path) -> int:
    """How many URLs the totals of a whole crawl count that the log in this folder does not have."""
    held = totals.get("skipped", {}) | totals.get("failed", {})
    captures = totals.get("urls", 0)
    refusals = sum(n for cause, n in held.items() if cause not in _UNCOMPARED)
    for fields in read_fields(folder / LOG):
        if (status := int(fields[1])) > 0:
            captures -= 1
        elif status != _OUT_OF_SCOPE and not fields[4].rstrip("R").endswith("X"):
            refusals -= 1
    return int(max(captures, 0) + max(refusals, 0))


def urls_elsewhere(folder: Path) -> int:
    """How many URLs of a crawl on Redis only other machines have, as far as this folder can tell."""
    if is_on_redis(folder):
        return unlogged(own_totals(summary_of(folder)), folder)
    return int(state_of(folder).get(ELSEWHERE, 0))


def accepted_losses(folder: Path) -> int:
    return int(state_of(folder).get(ACCEPTED, 0))


def describe_missing_part(folder: Path) -> str:
    """Empty unless the folder is known to have only some machines' work, and what to do if so."""
    if not (lacking := urls_elsewhere(folder)):
        return ""
    what = "leaves out a machine's part" if ELSEWHERE in state_of(folder) else "has only one machine's part"
    return (
        f"this collection {what} of the crawl {folder.name}, and lacks {counted(lacking, 'URL')}: "
        "join the collections of all its machines with `archiver merge`"
    )


def lost_captures(collection: Collection, folder: Path) -> int:
    """How many captures the log names beyond those in the crawl's WARCs. 0 if the indexes cannot tell."""
    # In this order, since a capture is in a WARC before it is logged.
    logged = sum(int(fields[1]) > 0 for fields in read_fields(folder / LOG))
    if collection.open_warcs(folder.name):
        return 0
    for path in map(collection.index_path, collection.sealed_warcs(folder.name)):
        if not path.is_file():
            return 0
        with path.open("rb") as index:
            logged -= sum(not line.startswith(INDEX_PREFIXES) for line in index)
    return max(logged, 0)


def lacks_of(collection: Collection, folder: Path) -> Iterator[str]:
    """What a copy of this crawl has to say of itself. Each goes after "it lacks"."""
    if lacking := urls_elsewhere(folder):
        yield f"{counted(lacking, 'URL')} of the crawl {folder.name}, which another machine has"
    if lost := lost_captures(collection, folder):
        yield f"{counted(lost, 'capture')} of the crawl {folder.name}, of which the WARC is missing"
