"""The report's section on what was rendered, and what that found."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from archiver.crawls.folder import LOG
from archiver.crawls.log import read_renders
from archiver.crawls.outcomes.words import WHY_RENDERED
from archiver.crawls.report.seeds import SeedRow
from archiver.frontier import render_notes as notes
from archiver.report.model import Bars, Column, Section, Table, Value

_COUNTS = {
    notes.DONE: "Rendered",
    notes.GAINED: "Added something",
    notes.PASSED_OVER: "Passed over",
    notes.FAILED: "Failed",
}
_FINDS = {"links": "Links found", "files": "Files found", "words": "Words found"}
_MEANING = (
    "A few pages of each design are opened in a browser. If their scripts add nothing, the rest are passed "
    "over. What was found counts only what the crawl did not have yet."
)


def rendering_sections(crawls: Sequence[Path], seeds: Sequence[SeedRow]) -> Iterator[Section]:
    seeds = [seed for seed in seeds if seed.renders.keys() & _COUNTS]
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    whys: Counter[str] = Counter()
    listed = {seed.url for seed in seeds}
    for crawl in crawls if seeds else ():
        for *_, seed, annotations in (line for line in read_renders(crawl / LOG) if int(line[1]) > 0):
            whys[WHY_RENDERED.get(notes.value_of(annotations.split(","), notes.WHY), "other")] += 1
            if seed in listed:
                found[seed].update(notes.gain_in(annotations.split(","))._asdict())
    if seeds:
        columns = (Column("Seed", "url"), *(Column(title, "count") for title in (_COUNTS | _FINDS).values()))
        rows: list[Sequence[Value]] = [
            (s.url, *(s.renders.get(name, 0) for name in _COUNTS), *(found[s.url][name] for name in _FINDS))
            for s in seeds
        ]
        causes = dict(whys.most_common())
        chart = Bars("A page was rendered because", list(causes), {"Pages": list(causes.values())})
        table = Table("renders", "Pages in the browser", columns, rows, _MEANING)
        yield Section("Scripts", [table, chart] if causes else [table])
