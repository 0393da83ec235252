"""What a run of `archiver text` did, as lines for a terminal."""

from collections.abc import Iterator

from archiver.analysis.linking.report import describe_folder, describe_inputs, files_of
from archiver.analysis.linking.run import Summary
from archiver.terminal import counted


def describe(summary: Summary) -> Iterator[str]:
    yield f"{files_of(summary)}, {counted(summary.texts, 'capture')} with text."
    yield f"The text is in {summary.out}."
    if summary.taken_down:
        yield f"Left out the text of {counted(summary.taken_down, 'capture')}, because of takedowns."
    yield from describe_folder(summary, "the text")
    if summary.revisits_without_original:
        revisits = counted(summary.revisits_without_original, "revisit")
        yield f"No text from {revisits}: the original is in none of the files. Add its file in another run."
    if summary.wat_records:
        yield f"No text from {counted(summary.wat_records, 'WAT record')}: give those to `archiver links`."
    yield from describe_inputs(summary)
