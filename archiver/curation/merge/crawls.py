"""Joins the folders that several collections have of one crawl: its log, its records and its inputs."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from archiver.collection.access import Access
from archiver.collection.indexes.sorting import sorted_once
from archiver.collection.layout import Collection
from archiver.crawls.folder import (
    CONTROL,
    DOMAINS,
    FORMAT_VERSION,
    FRONTIER,
    IMPORTED_JOB,
    LOG,
    MERGED,
    REMAINING,
    SETTINGS,
    STATE,
    SUMMARY,
    UNFINISHED,
    UNQUEUED_SEEDS,
    copies_of,
    copy_paths,
    is_on_redis,
    job_of,
    own_totals,
    runs_of,
    state_of,
    summary_of,
    worker_locks,
)
from archiver.crawls.losses import ELSEWHERE, describe_missing_part, unlogged
from archiver.crawls.report.replay_results import ReplayResults
from archiver.curation.merge.drafts import copy_checked, drafting, is_same
from archiver.errors import ArchiverError
from archiver.focus.judgements import NAME as JUDGEMENTS
from archiver.formats import read_document

# The summary last, as it decides which is the latest.
_OF_THE_LATEST = ("topic.toml", REMAINING, UNFINISHED, UNQUEUED_SEEDS, DOMAINS, SUMMARY)


def plan_crawls(sources: list[Collection], out: Collection) -> dict[str, list[Path]]:
    """The folders of each crawl, starting with the output's own, which need not exist."""
    crawls: dict[str, list[Path]] = {}
    for source in sources:
        for folder in sorted(source.crawls.glob("[!.]*/")):
            crawls.setdefault(folder.name, [out.crawl_dir(folder.name)]).append(folder)
    for name, folders in list(crawls.items()):
        jobs = [job_of(folder) for folder in folders]
        if all(job in ({}, IMPORTED_JOB) for job in jobs) and any(jobs):
            del crawls[name]  # its record is made from its files
            continue
        if jobs[0].get("store", MERGED) != MERGED:
            raise ArchiverError(f"{out.root} has a crawl {name} of its own: merge both into a new collection")
        if len(spiders := {job["spider"] for job in jobs if job.get("spider")}) > 1:
            raise ArchiverError(
                f"the crawls named {name} are of different spiders ({', '.join(sorted(spiders))}): "
                "merge them into separate collections"
            )
        for folder in folders:
            runs_of(folder)
            summary_of(folder)
    return crawls


def mark_merged(folders: list[Path], out: Path) -> None:
    """Comes before anything else of a crawl is added, which would otherwise pass for a new crawl's."""
    state = {"format_version": FORMAT_VERSION, **state_of(_latest(folders))}
    if any(map(_is_of_machines, folders)):
        state.setdefault(ELSEWHERE, 0)
    out.mkdir(exist_ok=True)
    _write(out / STATE, state | {"job": {"spider": None, **state.get("job", {}), "store": MERGED}})


def join_crawl(folders: list[Path], out: Path) -> Iterator[str]:
    """Join the folders of one crawl, and yield what its owner should know."""
    latest = _latest(folders)
    _join_lines(folders, out, LOG)
    if any((folder / JUDGEMENTS).exists() for folder in folders):
        _join_lines(folders, out, JUDGEMENTS)
    runs = {json.dumps(run): run for at in folders for run in runs_of(at)}
    in_order = sorted(runs.values(), key=lambda run: run.get("started", ""))
    _write(out / SETTINGS, {"format_version": FORMAT_VERSION, "runs": in_order})
    records = (read_document(at / CONTROL, FORMAT_VERSION) for at in folders)
    if given := {c["id"]: c for record in records for c in record.get("commands", ())}:
        commands = [given[name] for name in sorted(given)]
        _write(out / CONTROL, {"format_version": FORMAT_VERSION, "commands": commands})
    for name in _OF_THE_LATEST:
        if latest != out and (latest / name).exists():
            with drafting(out / name) as draft:
                copy_checked(latest / name, draft)
    if not (latest / UNQUEUED_SEEDS).exists():
        (out / UNQUEUED_SEEDS).unlink(missing_ok=True)
    checks = [check for at in folders if (check := ReplayResults.of(at, Access.around(out)))]
    if checks and (newest := max(checks, key=lambda check: check.time)).time != _checked_at(out):
        newest.save(out)
    if ELSEWHERE in (state := state_of(out)):
        _write(out / STATE, state | {ELSEWHERE: unlogged(own_totals(summary_of(out)), out)})
        if why := describe_missing_part(out):
            yield f"Not whole yet, as {why}."
    for folder in folders[1:]:
        _keep_inputs(folder, out)
        if worker_locks(folder):
            yield f"A worker crashed in {folder}, so crawl.log may lack the lines of its last commit."
    if len(folders) > 2 and any((folder / FRONTIER).exists() for folder in folders):
        yield f"The crawls named {out.name} shared no frontier, so summary.json has only the latest's totals."


def _checked_at(folder: Path) -> str:
    return check.time if (check := ReplayResults.of(folder)) else ""


def _is_of_machines(folder: Path) -> bool:
    """Whether its totals are those of all machines together."""
    return ELSEWHERE in state_of(folder) or is_on_redis(folder)


def _latest(folders: list[Path]) -> Path:
    def progress(folder: Path) -> tuple[str, int, bool]:
        summary = summary_of(folder)
        is_marked = (folder / STATE).exists()
        return summary.get("ended", ""), summary.get("totals", {}).get("urls", 0), is_marked

    return max(folders, key=progress)


def _join_lines(folders: list[Path], out: Path, name: str) -> None:
    with drafting(out / name) as draft, draft.open("wb") as joined:
        joined.writelines(sorted_once(_lines(folders, name), out))  # lines differ first in their time


def _lines(folders: list[Path], name: str) -> Iterator[bytes]:
    for path in (folder / name for folder in folders):
        if path.exists():
            with path.open("rb") as log:
                yield from (line for line in log if line.endswith(b"\n"))  # a resume completes a torn one


def _keep_inputs(folder: Path, out: Path) -> None:
    """Keep each version of the seeds and exclusions once, numbered as a crawl numbers them."""
    for stem in ("seeds", "exclusions"):
        for original in copies_of(folder, stem):
            paths = copy_paths(out, stem, original.suffix)
            with drafting(next(p for p in paths if not p.exists() or is_same(original, p))) as draft:
                copy_checked(original, draft)


def _write(path: Path, document: dict[str, Any]) -> None:
    with drafting(path) as draft:
        draft.write_text(json.dumps(document, indent=2) + "\n")
