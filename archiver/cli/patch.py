"""`archiver patch`."""

import os
import shlex
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from archiver.cli.output import CollectionPath
from archiver.cli.qa import HarvestName
from archiver.errors import ArchiverError
from archiver.terminal import counted, print_json, printable

SHOWN = 10


def patch(
    path: CollectionPath,
    crawl: HarvestName = None,
    seed: Annotated[str | None, typer.Option("--seed", metavar="URL", help="Only for this seed.")] = None,
    url: Annotated[list[str] | None, typer.Option("--url", metavar="URL", help="Fetch this URL.")] = None,
    listed: Annotated[Path | None, typer.Option("--list", metavar="FILE", help="Fetch these URLs.")] = None,
    render: Annotated[bool, typer.Option("--render", help="Also render pages that need scripts.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what it would start from.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="With --dry-run: print JSON.")] = False,
    settings: Annotated[
        list[str] | None, typer.Option("-s", "--set", metavar="NAME=VALUE", help="Change a setting.")
    ] = None,
) -> None:
    """Fetch what a harvest lacks, or the given URLs, into the same collection."""
    from archiver.collection.layout import Collection
    from archiver.crawls.recorded import RecordedCrawl
    from archiver.modes.patch.selection import PatchSelection, read_urls

    if as_json and not dry_run:
        raise ArchiverError("--json goes with --dry-run; a patch leaves a summary.json like any crawl")
    harvest = RecordedCrawl.pick(Collection.open(path), crawl)
    given = [*(url or ()), *(read_urls(listed) if listed else ())]
    selection = PatchSelection(harvest, seed, given, renders=render)
    with closing(selection.results):
        if as_json:
            keys = ("url", "role", "reason", "via", "seed")
            urls = [{key: getattr(result, key) for key in keys} for result in selection.targets()]
            print_json({"crawl": harvest.name, "urls": urls})
            return
        count = 0
        for result in selection.targets():
            count += 1
            if dry_run:
                print(printable(f"{result.url}  {result.role}  {result.reason}"))
        lost = [] if count or selection.is_begun else selection.lost_seeds()
    if lost:
        print(f"Nothing to fetch: another try would not mend {counted(len(lost), 'seed')} of {harvest.name}.")
        for row in lost[:SHOWN]:
            print(printable(f"  {row['url']} {row['finding']}"))
        command = shlex.join(["archiver", "qa", str(path), "--crawl", harvest.name])
        print(printable(f"For the next steps: {command}"))
        return
    if not (count or selection.is_begun):
        print(f"Nothing to fetch: {harvest.name} {'has those URLs' if selection.urls else 'lacks nothing'}.")
        return
    print(f"{'Would patch' if dry_run else 'Patching'} {harvest.name}, from {counted(count, 'URL')}.")
    if not dry_run:
        arguments = {"collection": harvest.collection.root, "harvest": harvest.name, "seed": selection.seed}
        _crawl(arguments | {"render": render and "auto"}, selection.urls, settings or [])


def _crawl(arguments: dict[str, object], urls: list[str], settings: list[str]) -> None:
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "archiver.settings")
    from scrapy.cmdline import execute

    with TemporaryDirectory() as folder:
        if urls:
            arguments["urls"] = file = Path(folder, "urls.txt")
            file.write_text("".join(f"{url}\n" for url in urls))
        words = [word for name, value in arguments.items() if value for word in ("-a", f"{name}={value}")]
        execute(["scrapy", "crawl", "patch", *words, *(word for pair in settings for word in ("-s", pair))])
