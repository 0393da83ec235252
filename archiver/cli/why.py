"""`archiver why`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from archiver.cli.output import AsJson, CollectionPath
from archiver.terminal import counted, print_json, printable

if TYPE_CHECKING:
    from archiver.curation.why import Answer

HOPS_SHOWN = 10  # at each end of a long path


def why(
    path: CollectionPath,
    url: Annotated[str, typer.Argument(metavar="URL", help="The page, or its address in a replay.")],
    crawl: Annotated[str | None, typer.Option(metavar="NAME", help="Ask one crawl, not all.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say how a URL was captured, or what kept it out and what would let it in."""
    from archiver.collection.layout import Collection
    from archiver.curation.why import explain

    answer = explain(Collection.open(path), url, crawl)
    if as_json:
        print_json(answer.document())
    else:
        for line in _lines(answer):
            print(printable(line))


def _lines(answer: "Answer") -> Iterator[str]:
    yield f"{answer.url}: {answer.state}{f' (crawl {answer.crawl})' if answer.crawl else ''}"
    yield answer.reason
    yield from map(_capture_line, answer.captures)
    yield from answer.notes
    if hops := [f"  {hop.kind:<8} {hop.url}" for hop in answer.hops]:
        if len(hops) > 3 * HOPS_SHOWN:
            hops[HOPS_SHOWN:-HOPS_SHOWN] = [f"  ({len(hops) - 2 * HOPS_SHOWN:,} more; --json lists them)"]
        yield from ("The path from the seed:", *hops)
    if answer.remedy:
        yield answer.remedy


def _capture_line(capture: dict[str, Any]) -> str:
    facts = (
        f"{capture['time']} {capture['status']} {capture['type']}",
        "" if capture["size"] is None else counted(capture["size"], "byte"),
        capture["revisit"] and "revisit",
        capture["truncated"] and f"truncated ({capture['truncated']})",
        f"in {capture['warc']} at {capture['offset']}" if capture["warc"] else "not in any index yet",
    )
    return "  " + ", ".join(filter(None, facts))
