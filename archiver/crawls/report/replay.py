"""What `qa --replay` found, as parts of a report."""

from collections.abc import Iterable, Iterator, Sequence

from archiver.crawls.report.replay_results import NEXT_STEP, PageResult, ReplayResults
from archiver.report.model import Block, Column, Comparison, Note, Section, Table, Value
from archiver.terminal import counted

LEAST_PAIRS = 3  # also if they pass
SEED = Column("Seed", "url")
_SHARES = (Column("Same picture", "share"), Column("Same text", "share"))


def replay_failures(results: ReplayResults | None) -> Iterator[Table]:
    if results and (rows := [(seed, why) for seed in results.by_seed if (why := results.failure(seed))]):
        columns = (SEED, Column("What happened"))
        yield Table(
            "replay-failures", f"Faulty in replay ({len(rows):,})", columns, rows, NEXT_STEP, "problem"
        )


def replay_sections(results: ReplayResults | None, seeds: Iterable[str]) -> Iterator[Section]:
    if not results:
        return
    pages, faulty = results.pages, [page for page in results.pages if page.faults]
    checked = counted(len(pages), "checked page")
    blocks: list[Block] = []
    if faulty:
        blocks.append(Note(f"Replay fails for {len(faulty):,} of {checked}.", "problem"))
    elif pages:
        blocks.append(Note(f"Replay shows what the harvest saw, on {checked}.", "good"))
    if unchecked := [(seed,) for seed in seeds if results.outcome(seed) == "unchecked"]:
        why = "No page of these was rendered in the harvest, or all that were are taken down."
        title = f"Not checked in replay ({len(unchecked):,})"
        blocks.append(Table("replay-unchecked", title, (SEED,), unchecked, why, "warning"))
    blocks += (pair for page in pages[: max(len(faulty), LEAST_PAIRS)] for pair in _pair(page))
    if pages:
        rows: list[Sequence[Value]] = [
            (page.url, " ".join(page.faults) or "Passes.", page.picture, page.text) for page in pages
        ]
        columns = (Column("Page", "url"), Column("Result"), *_SHARES)
        blocks.append(Table("replay-pages", "Checked pages, the worst first", columns, rows))
    if failed := [(url, page.url) for page in faulty for url in page.failed]:
        title, columns_ = "Requests that fail in replay", (Column("URL", "url"), Column("Page", "url"))
        blocks.append(Table("replay-requests", title, columns_, failed))
    when = results.time[:16].replace("T", " at ")
    yield Section("Replay", blocks, f"A sample of the rendered pages was opened in replay on {when} UTC.")


def _pair(page: PageResult) -> Iterator[Comparison]:
    if seen := page.evidence:
        yield Comparison(
            page.url,
            {"In the harvest": seen.harvest, "In replay": seen.replay},
            " ".join(page.faults) or "Passes.",
            f"Not shown in replay: {seen.lost_text}" if seen.lost_text else "",
            "problem" if page.faults else "good",
        )
