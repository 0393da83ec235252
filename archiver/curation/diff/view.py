"""A comparison for the terminal: a unified diff of paragraphs, with the changed words marked."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from rich.text import Text

from archiver.curation.diff.comparison import Change, Comparison
from archiver.terminal import counted, printable

CONTEXT = 100  # characters of the paragraph above a change
MOST_MARKED = 5_000  # words; the time to match them grows with the square


def describe(comparison: Comparison) -> Iterator[Text]:
    old, new = comparison.old, comparison.new
    for sign, side in (("---", old), ("+++", new)):
        yield Text(printable(f"{sign} {side.time}  {side.crawl or ''}  {side.url}"), "bold")
    if old.title != new.title:
        yield Text("@@ title", "cyan")
        yield from _marked(Change("", [old.title], [new.title]))
    for change in comparison.changes:
        above = change.after if len(change.after) <= CONTEXT else f"…{change.after[-CONTEXT:]}"
        yield Text(printable(f"@@ after: {above}" if above else "@@ at the top"), "cyan")
        yield from _marked(change)
    count = counted(len(comparison.captures), "capture")
    yield Text(f"Its text {'changed' if comparison.changed else 'is the same'}. These are two of {count}.")
    yield from (Text(printable(note), "yellow") for note in comparison.notes)


def _marked(change: Change) -> Iterator[Text]:
    sides = [
        Text("\n".join(f"{sign} {printable(line)}" for line in lines), colour)
        for sign, lines, colour in (("-", change.removed, "red"), ("+", change.added, "green"))
    ]
    old, new = (list(re.finditer(r"\w+", side.plain)) for side in sides)
    if old and new and len(old) + len(new) <= MOST_MARKED:
        matcher = SequenceMatcher(None, [word[0] for word in old], [word[0] for word in new])
        for kind, start, end, new_start, new_end in matcher.get_opcodes():
            for side, words in zip(sides, (old[start:end], new[new_start:new_end]), strict=True):
                if kind != "equal" and words:
                    side.stylize("reverse", words[0].start(), words[-1].end())
    return filter(None, sides)
