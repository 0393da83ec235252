"""`archiver export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from archiver.cli.output import AsJson, CollectionPath, print_lines
from archiver.terminal import counted, print_json


class Format(StrEnum):
    WACZ = "wacz"
    BAGIT = "bagit"


def export(
    path: CollectionPath,
    out: Annotated[Path, typer.Option(metavar="PATH", help="The file or folder to make.")],
    kind: Annotated[
        Format | None, typer.Option("--format", help="Default: wacz if PATH ends in .wacz, else bagit.")
    ] = None,
    crawl: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this harvest and its patches. Repeatable.")
    ] = None,
    seed: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Only this seed and its embeds. Repeatable.")
    ] = None,
    title: Annotated[str, typer.Option(metavar="TEXT", help="Default: the collection's name.")] = "",
    description: Annotated[str, typer.Option(metavar="TEXT", help="What the export holds.")] = "",
    info: Annotated[
        list[str] | None, typer.Option(metavar="LABEL=VALUE", help="A field of bag-info.txt. Repeatable.")
    ] = None,
    takedown: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="What a WACZ leaves out, besides the collection's takedown.txt."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Package a collection, a harvest or some seeds: WACZ for ReplayWeb.page, or BagIt for preservation."""
    from archiver.collection.layout import Collection
    from archiver.curation.export.bag import parse_field
    from archiver.curation.export.exporter import export as export_collection

    as_bag = kind is Format.BAGIT if kind else out.suffix.lower() != ".wacz"
    result = export_collection(
        Collection.open(path),
        out,
        as_bag=as_bag,
        crawls=crawl or (),
        seeds=seed or (),
        title=title,
        description=description,
        info=[parse_field(text) for text in info or ()],
        takedown=takedown,
    )
    if as_json:
        print_json(result._asdict())
        return
    package = f"the bag {out}" if as_bag else f"{out}, for ReplayWeb.page"
    lines = [
        f"Exported {counted(result.captures, 'capture')} in {counted(result.warcs, 'WARC')} to {package}."
    ]
    if result.originals:
        lines.append(f"That includes {counted(result.originals, 'original')} that its revisits need.")
    print_lines([*lines, *result.notes])
