"""One run of `archiver links`: find the files, read those that are not done, and add up."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from archiver.analysis.archives.extract import DamagedPlace
from archiver.analysis.captures.listed import list_path
from archiver.analysis.linking.finding import ArchiveFile, Found, PassedOver, collections_above, find_archives
from archiver.analysis.linking.hiding import takedowns_of
from archiver.analysis.linking.local import LocalEngine
from archiver.analysis.linking.output import Output, OutputReceipt
from archiver.analysis.linking.progress import Advance, progress_bar
from archiver.analysis.linking.worker import cannot_write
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
    other_files: int  # not named now, but an earlier run left their link records in `out`
    records: int
    pages: int
    revisits: int
    revisits_without_original: int
    corrupt_bodies: int
    links: int
    anchors: int
    taken_down: int  # links that were left out, as one of their ends is on a takedown list
    unread: list[str]  # files of this run or an earlier one, for want of which readers refuse `out`
    damaged: list[DamagedPlace]
    passed_over: list[PassedOver]


def write_links(
    paths: Iterable[Path], out: Path, engine: Engine | None = None, force: bool = False
) -> Summary:
    found = find_archives(paths, out)
    if not found.sources:
        raise ArchiverError(_nothing_found(found))
    for collections in {source.collections for source in found.sources}:
        takedowns_of(collections)  # a bad entry stops the run before it writes
    output = Output(Path(os.path.realpath(out)))
    try:
        with output.claimed():
            summary = _update(found, output, engine or LocalEngine(), force)
    except OSError as error:
        raise cannot_write(output, error.strerror or error) from error
    if not summary.records:
        why = "".join(f"; {damage.file}: {damage.cause}" for damage in summary.damaged[:1])
        raise ArchiverError(f"no record could be read from {counted(summary.files, 'file')}{why}")
    return summary


def _update(found: Found, output: Output, engine: Engine, force: bool) -> Summary:
    named = {source.path: source for source in found.sources}
    # What an earlier run did not come to is still to do, unless it is gone: it may be here under a new name.
    left = {path: None for path in left_to_do(output.root) if path not in named and os.path.lexists(path)}
    mark(output.root, "links", dict.fromkeys(named) | left)
    others = {
        path: _up_to_date(receipt, named.get(path), output) for path, receipt in output.receipts().items()
    }
    done, pending = [], []
    for source in found.sources:
        receipt = others.pop(source.path, None)
        is_current = not force and list_path(output.links_path(source)).exists()
        if receipt and is_current and receipt.source[:3] == source[:3] and output.is_whole(receipt):
            done.append(receipt)
        else:
            pending.append(source._replace(collections=receipt.source.collections) if receipt else source)
    for former in set(_former_selves(pending, others.values())):
        output.forget(former)
        del others[former.path]
    skipped = len(done)
    if pending:
        pending.sort(key=lambda source: -source.size)  # so that no large file is left to run alone at the end
        with progress_bar(pending) as advance:
            read = engine(pending, output, advance)
        # A list may have changed meanwhile, or be out of an executor's sight.
        done += (_up_to_date(receipt, None, output) for receipt in read)
    output.record_damage([*_damage([*done, *others.values()]), *found.unreachable])
    unread = [path for path in left if not (path in others and output.is_whole(others[path]))]
    unread += sorted(receipt.source.path for receipt in done if receipt.output_size is None)
    mark(output.root, "links", dict.fromkeys(unread))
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
        taken_down=sum(receipt.taken_down for receipt in done),
        unread=unread,
        damaged=[*_damage(done), *found.unreachable],
        passed_over=found.passed_over,
    )


def _up_to_date(receipt: OutputReceipt, found: ArchiveFile | None, output: Output) -> OutputReceipt:
    """Apply the takedown lists as they are now to links that were written before, named now or not."""
    source = receipt.source
    collections = tuple(sorted({*source.collections, *(found.collections if found else ())}))
    source = source._replace(collections=collections or tuple(collections_above(Path(source.path).parent)))
    if receipt.takedowns == takedowns_of(source.collections).digest:
        if source != receipt.source:
            output.record(receipt := replace(receipt, source=source))
        return receipt
    if not output.is_whole(receipt):
        output.links_path(source).unlink(missing_ok=True)
        return replace(receipt, source=source)
    if receipt.taken_down:  # an entry may have been lifted, and only the archive has those links
        source = source._replace(modified=0)
    return output.publish(replace(receipt, source=source), output.links_path(source))


def _former_selves(pending: Iterable[ArchiveFile], others: Iterable[OutputReceipt]) -> Iterator[ArchiveFile]:
    """Files that were read under another path, and whose links would now be there twice."""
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
