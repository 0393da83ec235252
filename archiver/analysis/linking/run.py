"""One run of `links` or `text`: find the files, read those that are not done, and add up."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from archiver.analysis.archives.reading import WAT, WET, DamagedPlace
from archiver.analysis.extras import require
from archiver.analysis.linking.finding import ArchiveFile, Found, PassedOver, collections_above, find_archives
from archiver.analysis.linking.hiding import takedowns_of
from archiver.analysis.linking.local import LocalEngine
from archiver.analysis.linking.output import Output, OutputReceipt
from archiver.analysis.linking.pairing import to_complete, update_index
from archiver.analysis.linking.progress import Advance, progress_bar
from archiver.analysis.linking.reading import cannot_write
from archiver.collection.unfinished import left_to_do, mark
from archiver.errors import ArchiverError
from archiver.terminal import counted

Engine = Callable[[Sequence[ArchiveFile], Output, Advance], list[OutputReceipt]]


@dataclass(frozen=True)
class Summary:
    """The counts are of all files that were named, whether this run read them or an earlier one."""

    out: str
    files: int
    skipped: int
    other_files: int  # not named now, but an earlier run left their rows in `out`
    records: int
    pages: int
    revisits: int
    revisits_without_original: int
    corrupt_bodies: int
    links: int
    anchors: int
    texts: int
    parsed: int  # payloads whose text was taken; the other captures share theirs
    wat_records: int
    wat_captures: int
    wet_records: int
    taken_down: int  # rows that were left out because of a takedown list
    unread: list[str]  # files of this run or an earlier one, for want of which readers refuse `out`
    damaged: list[DamagedPlace]
    passed_over: list[PassedOver]


def write_links(
    paths: Iterable[Path], out: Path, engine: Engine | None = None, force: bool = False
) -> Summary:
    return _write("links", find_archives(paths, out, extracts=WAT), out, engine, force)


def write_text(
    paths: Iterable[Path], out: Path, engine: Engine | None = None, force: bool = False
) -> Summary:
    require("py3langid")
    return _write("text", find_archives(paths, out, extracts=WET), out, engine, force)


def _write(command: str, found: Found, out: Path, engine: Engine | None, force: bool) -> Summary:
    if not found.sources:
        raise ArchiverError(_nothing_found(found))
    for collections in {source.collections for source in found.sources}:
        takedowns_of(collections)  # a bad entry stops the run before it writes
    output = Output(Path(os.path.realpath(out)), command)
    try:
        with output.claimed():
            summary = update(found, output, engine or LocalEngine(), force)
    except OSError as error:
        raise cannot_write(output, error.strerror or error) from error
    if not summary.records:
        why = "".join(f"; {damage.file}: {damage.cause}" for damage in summary.damaged[:1])
        raise ArchiverError(f"no record could be read from {counted(summary.files, 'file')}{why}")
    return summary


def update(found: Found, output: Output, engine: Engine, force: bool) -> Summary:
    named = {source.path: source for source in found.sources}
    # What an earlier run did not come to is still to do, unless it is gone: it may be here under a new name.
    left = {path: None for path in left_to_do(output.root) if path not in named and os.path.lexists(path)}
    mark(output.root, output.command, dict.fromkeys(named) | left)
    others = {
        path: _up_to_date(receipt, named.get(path), output) for path, receipt in output.receipts().items()
    }
    done, pending = [], []
    for source in found.sources:
        receipt = others.pop(source.path, None)
        if receipt and not force and receipt.source[:3] == source[:3] and output.is_current(receipt):
            done.append(receipt)
        else:
            pending.append(source._replace(collections=receipt.source.collections) if receipt else source)
    for former in set(_former_selves(pending, others.values())):
        output.forget(former)
        del others[former.path]
    skipped = len(done)
    if pending:
        output.paired_path.unlink(missing_ok=True)
        earlier = list(filter(output.is_current, [*done, *others.values()]))
        if output.product.REUSES_PAYLOADS and (earlier or output.index_path.exists()):
            update_index(output, earlier)
        done += _run(engine, pending, output)
    if not output.paired_path.exists():
        lacking = to_complete(output, list(filter(output.is_current, [*done, *others.values()])))
        completed = {receipt.source.path: receipt for receipt in _run(engine, lacking, output.second_pass())}
        done = [completed.get(receipt.source.path, receipt) for receipt in done]
        others = {path: completed.get(path, receipt) for path, receipt in others.items()}
        left |= {path: None for path in completed if path not in named}
        output.paired_path.touch()
    output.record_damage([*_damage([*done, *others.values()]), *found.unreachable])
    unread = [path for path in left if not (path in others and output.is_whole(others[path]))]
    unread += sorted(receipt.source.path for receipt in done if receipt.output_size is None)
    mark(output.root, output.command, dict.fromkeys(unread))
    results = [receipt.result for receipt in done]
    return Summary(
        out=str(output.root),
        files=len(done),
        skipped=skipped,
        other_files=sum(map(output.is_whole, others.values())),
        records=sum(result.records for result in results),
        pages=sum(result.pages for result in results),
        revisits=sum(result.revisits for result in results),
        revisits_without_original=sum(result.revisits_without_original for result in results),
        corrupt_bodies=sum(result.corrupt_bodies for result in results),
        links=sum(result.links for result in results),
        anchors=sum(result.anchors for result in results),
        texts=sum(result.texts for result in results),
        parsed=sum(result.parsed for result in results),
        wat_records=sum(result.wat_records for result in results),
        wat_captures=sum(result.wat_captures for result in results),
        wet_records=sum(result.wet_records for result in results),
        taken_down=sum(receipt.taken_down for receipt in done),
        unread=unread,
        damaged=[*_damage(done), *found.unreachable],
        passed_over=found.passed_over,
    )


def _run(engine: Engine, sources: list[ArchiveFile], output: Output) -> list[OutputReceipt]:
    if not sources:
        return []
    sources.sort(key=lambda source: -source.size)  # so that no large file is left to run alone at the end
    with progress_bar(sources) as advance:
        read = engine(sources, output, advance)
    # A list may have changed meanwhile, or be out of an executor's sight.
    return [_up_to_date(receipt, None, output) for receipt in read]


def _up_to_date(receipt: OutputReceipt, found: ArchiveFile | None, output: Output) -> OutputReceipt:
    """Apply the takedown lists as they are now to rows that were written before, named now or not."""
    if output.is_in_collection:
        return receipt
    source = receipt.source
    collections = tuple(sorted({*source.collections, *(found.collections if found else ())}))
    source = source._replace(collections=collections or tuple(collections_above(Path(source.path).parent)))
    if receipt.takedowns == takedowns_of(source.collections).digest:
        if source != receipt.source:
            output.record(receipt := replace(receipt, source=source))
        return receipt
    if not output.is_whole(receipt):
        output.path_of(source.path).unlink(missing_ok=True)
        return replace(receipt, source=source)
    if receipt.taken_down:  # an entry may have been lifted, and only the archive has those rows
        source = source._replace(modified=0)
    return output.publish(replace(receipt, source=source), output.path_of(source.path))


def _former_selves(pending: Iterable[ArchiveFile], others: Iterable[OutputReceipt]) -> Iterator[ArchiveFile]:
    """Files that were read under another path, and whose rows would now be there twice."""
    by_size = defaultdict(list)
    for receipt in others:
        by_size[receipt.source.size].append(receipt)
    for source in pending:
        if alike := by_size.get(source.size):
            with suppress(OSError):  # the worker will report it
                sample = source.sample()
                for old in [receipt.source for receipt in alike if receipt.sample == sample]:
                    if not Path(old.path).exists() or Path(old.path).samefile(source.path):
                        yield old


def _damage(receipts: Iterable[OutputReceipt]) -> list[DamagedPlace]:
    in_order = sorted(receipts, key=lambda receipt: receipt.source)
    return [damage for receipt in in_order for damage in receipt.result.damaged]


def _nothing_found(found: Found) -> str:
    message = "found no WARC, ARC or WACZ file"
    if found.unreachable:
        return f"{message}; {found.unreachable[0].file}: {found.unreachable[0].cause}"
    if found.passed_over:
        file, reason = found.passed_over[0]
        return f"{message}; passed over {counted(len(found.passed_over), 'file')}, such as {file} ({reason})"
    return message
