"""`archiver import`."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from archiver.cli.output import AsJson, print_lines, spinner
from archiver.errors import ArchiverError
from archiver.terminal import counted, print_json

if TYPE_CHECKING:
    from archiver.curation.importing.run import Import

SHOWN = 5  # damaged places of one file, or files that were passed over for one reason
_ARCHIVE_NAME = re.compile(r"(?i)\.(w?arc|wacz|tar|tgz)\b[^/]*$")  # likeliest to be missed


def import_(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE_OR_DIR...", help="ARC, WARC, WACZ, WAT or WET files.")
    ] = None,
    *,
    into: Annotated[Path, typer.Option("--into", metavar="COLLECTION", help="A new or existing collection.")],
    copy: Annotated[
        bool, typer.Option("--copy", help="Copy the files. Else they are used in place.")
    ] = False,
    crawl: Annotated[
        str | None, typer.Option(metavar="NAME", help="Put all new files in one harvest of this name.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes. By default, one for each core.")] = None,
    undo: Annotated[
        str | None, typer.Option(metavar="HARVEST", help="Take this imported harvest out again.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make other tools' archives part of a collection. Running it again adds only what is new."""
    from archiver.curation.importing.run import import_files

    if undo and not (paths or copy or crawl):
        _undo(into, undo, as_json)
        raise typer.Exit
    if undo or not paths:
        raise ArchiverError("give either the files to import, or --undo with the name of a harvest")
    with spinner("Finding files") as tell:
        result = import_files(paths, into, copy=copy, crawl=crawl, jobs=jobs, tell=tell)
    if as_json:
        files = [
            file._asdict() | {"damage": [{"offset": offset, "cause": cause} for offset, cause in file.damage]}
            for file in result.files
        ]
        passed_over = [entry._asdict() for entry in result.passed_over]
        about = {"collection": str(into)}
        print_json(about | vars(result) | {"files": files, "passed_over": passed_over})
    else:
        print_lines([*_damage(result), *_summary(result, into, copy)])
    raise typer.Exit(int(any(file.outcome == "refused" for file in result.files)))


def _undo(into: Path, name: str, as_json: bool) -> None:
    from archiver.collection.layout import Collection
    from archiver.curation.importing.removal import remove_harvest

    result = remove_harvest(Collection.open(into), name)
    if as_json:
        print_json({"collection": str(into), "removed": name, **result})
        return
    print_lines(
        [f"Took {name} out of {into}, with {counted(result['files'], 'file')}. No source was touched."]
    )
    if lacking := result["revisits_without_original"]:
        print(f"The collection lacks the original of {counted(lacking, 'revisit')}.")


def _damage(result: "Import") -> Iterator[str]:
    for file in result.files:
        for offset, cause in file.damage[:SHOWN]:
            yield f"{file.path}{'' if offset is None else f' at offset {offset}'}: {cause}"
        if (more := file.damaged_places - SHOWN) > 0:
            yield f"{file.path}: {more:,} more damaged places, which --json lists"


def _summary(result: "Import", into: Path, copy: bool) -> Iterator[str]:
    outcomes = Counter(file.outcome for file in result.files)
    new = [file for file in result.files if file.outcome == "imported"]
    counts = sum((Counter(file.counts) for file in new), Counter[str]())
    yield f"Imported {counted(len(new), 'file')} with {counted(counts['captures'], 'capture')} into {into}."
    for name, about in result.harvests.items():
        size = f"{counted(about['captures'], 'capture')} in {counted(about['files'], 'file')}"
        days = dict.fromkeys((about["first"][:10], about["last"][:10]))
        yield f"  {name}: {size}, {' to '.join(days)}"
    remarks = (
        (outcomes["present"], "file", "Already in the collection: {}."),
        (outcomes["relinked"], "file", "Found again after a move: {}."),
        (outcomes["copied"], "file", "Copied, and no longer used in place: {}."),
        (outcomes["refused"], "file", "Not imported, for the causes above: {}."),
        (sum(bool(file.damage) for file in new), "file", "Damaged, with all readable records kept: {}."),
        (sum(file.is_repacked for file in new), "file", "Repacked in a copy, so that replay can seek: {}."),
        (counts["derived"], "record", "WAT or WET, with links or text but nothing to replay: {}."),
        (counts["not_web"], "record", "Not indexed, as the URL is not http or https (such as dns:): {}."),
        (
            result.revisits_without_original,
            "revisit",
            "The collection lacks the original of {}. Import the earlier harvests too.",
        ),
    )
    yield from (text.format(counted(number, noun)) for number, noun, text in remarks if number)
    for reason, number in Counter(entry.reason for entry in result.passed_over).items():
        yield f"Passed over ({reason}): {counted(number, 'file')}."
        files = [entry.file for entry in result.passed_over if entry.reason == reason]
        files.sort(key=lambda file: not _ARCHIVE_NAME.search(file))
        yield from (f"  {file}" for file in files[:SHOWN])
        if number > SHOWN:
            yield f"  and {number - SHOWN:,} more, which --json lists"
    if new and not copy:
        yield "The files are used in place, so keep them where they are, or import them again with --copy."
