"""`archiver control`"""

from pathlib import Path
from typing import Annotated

import typer

from archiver.cli.output import AsJson
from archiver.cli.status import CrawlName, Place, RedisUrl
from archiver.terminal import print_json

ACTIONS = "pause, resume, stop, add-seeds, exclude, delay, quota, log"


def control(
    collection: Place,
    action: Annotated[str, typer.Argument(metavar="ACTION", help=ACTIONS)],
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[VALUE]...", help="URLs or files, patterns, or seconds.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="delay: only for this host.")] = None,
    seed: Annotated[str | None, typer.Option(metavar="URL", help="quota: only for this seed.")] = None,
    domain: Annotated[str | None, typer.Option(help="quota: only for this domain.")] = None,
    pages: Annotated[str | None, typer.Option(metavar="N", help="quota: the most pages.")] = None,
    size: Annotated[str | None, typer.Option("--bytes", metavar="SIZE", help="quota: such as 2GB.")] = None,
    depth: Annotated[str | None, typer.Option(metavar="N", help="quota: links from the seed.")] = None,
    file: Annotated[Path | None, typer.Option(help="exclude: a list of patterns.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back an exclusion, delay or quota.")] = False,
    reason: Annotated[str, typer.Option(help="Why; kept with the command.")] = "",
    crawl: CrawlName = None,
    redis: RedisUrl = None,
    as_json: AsJson = False,
) -> None:
    """Pause, resume or stop a crawl, add seeds, exclude URLs, or change a delay or quota."""
    import asyncio

    from archiver.curation.control.request import parse_request
    from archiver.curation.control.send import send
    from archiver.curation.control.view import command_line, describe_result

    options = {"host": host, "seed": seed, "domain": domain, "file": file, "undo": undo or None}
    request = parse_request(action, words or (), **options, pages=pages, bytes=size, depth=depth)
    result = asyncio.run(send(collection, crawl, request, reason, redis))
    if as_json:
        print_json(result)
    elif action == "log":
        print("\n".join(map(command_line, result["commands"])) or f"{result['crawl']} has had no commands.")
    else:
        print(command_line(result["command"]), describe_result(result), sep="\n")
        if action == "exclude" and not (collection.exists() or result["workers"]):
            print("To reach the collection's later crawls, also give this command where the collection is.")
        elif action == "exclude":
            print("This also holds for every later crawl of the collection.")
