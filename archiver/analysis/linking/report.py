"""What a run of `archiver links` did, as lines for a terminal."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from archiver.analysis.linking.output import Output
from archiver.analysis.linking.run import Summary
from archiver.collection.unfinished import UNFINISHED
from archiver.terminal import counted

SHOWN = 20


def describe(summary: Summary) -> Iterator[str]:
    yield (
        f"{files_of(summary)}, {counted(summary.pages, 'page')}, {counted(summary.links, 'link')}, "
        f"of which {counted(summary.anchors, 'anchor')}."
    )
    yield f"The link records are in {summary.out}."
    if summary.taken_down:
        yield f"Left out {counted(summary.taken_down, 'link')} from or to pages that are taken down."
    yield from describe_folder(summary, "those")
    if summary.revisits_without_original:
        revisits = counted(summary.revisits_without_original, "revisit")
        yield f"No page links from {revisits}: the original is in none of the files."
    if summary.corrupt_bodies:
        captures = counted(summary.corrupt_bodies, "capture")
        yield f"Links may be missing from {captures}: the Content-Encoding is corrupt or cut off."
    if others := summary.wat_records - summary.wat_captures:
        yield f"No links from {counted(others, 'WAT record')}: only one that describes a response has any."
    if summary.wet_records:
        yield f"No links from {counted(summary.wet_records, 'WET record')}: give those to `archiver text`."
    yield from describe_inputs(summary)


def files_of(summary: Summary) -> str:
    skipped = f" ({summary.skipped:,} done before)" if summary.skipped else ""
    return f"{counted(summary.files, 'file')}{skipped}: {counted(summary.records, 'record')}"


def describe_folder(summary: Summary, rows: str) -> Iterator[str]:
    if summary.unread:
        yield (
            f"Other commands refuse that folder, as it lacks {counted(len(summary.unread), 'file')}, such as "
            f"{summary.unread[0]}. Name it in another run, or do without it: "
            f"delete {Path(summary.out, UNFINISHED)}"
        )
    if summary.other_files:
        files = counted(summary.other_files, "file")
        yield f"Not counted, but also there: {rows} of {files} of earlier runs."


def describe_inputs(summary: Summary) -> Iterator[str]:
    by_reason = defaultdict(list)
    for file, reason in summary.passed_over:
        by_reason[reason].append(file)
    for reason, (first, *more) in by_reason.items():
        yield f"Passed over ({reason}): {first}" + (f" and {len(more):,} more" if more else "")
    if summary.damaged:
        kept = Output(Path(summary.out)).damage_path
        yield f"Damage in {counted(len(summary.damaged), 'place')}, all listed in {kept}:"
    for damage in summary.damaged[:SHOWN]:
        place = "" if damage.offset is None else f", offset {damage.offset}"
        yield f"  {damage.file}{place}: {damage.cause}"
