"""Writes uncrawled hosts as a seed list, for `seeds_deep` and for a curator's spreadsheet."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from archiver.analysis.topics.tables import Json
from archiver.report.csv_files import write_rows
from archiver.report.model import Value
from archiver.seeds.address import is_address

COUNTS = ("linking_domains", "links", "uncovered_topics")
HEADER = ("url", *COUNTS, "anchors", "topics")


def write_seed_list(gaps: Iterable[Json], path: Path) -> Json:
    """A host that no crawl would accept, such as "a,b.nl" from a mistyped link, is left out and counted."""
    written = left_out = 0

    def rows() -> Iterator[list[Value]]:
        nonlocal written, left_out
        for gap in gaps:
            if is_address(gap.get("url", "")):
                written += 1
                yield [
                    gap["url"],
                    *(gap[key] for key in COUNTS),
                    joined(gap["anchors"]),
                    joined(gap["topics"]),
                ]
            else:
                left_out += 1

    write_rows(path, HEADER, rows())
    return {"path": str(path), "seeds": written, "left_out": left_out}


def joined(texts: Iterable[str]) -> str:
    """One line, without control characters."""
    return " ".join("".join(char if char.isprintable() else " " for char in " | ".join(texts)).split())
