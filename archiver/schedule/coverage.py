"""The seeds that a schedule never harvests, as no job selects their `frequency`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from archiver.errors import ArchiverError
from archiver.runtime.setup.values import parse_frequencies
from archiver.schedule.folder import SCHEDULE
from archiver.schedule.jobs import Job, read_jobs
from archiver.seeds import Seed, read_seeds, starter_list
from archiver.terminal import counted

SHOWN = 20

Unselected = dict[str, Any]


def unselected(schedule: Path, jobs: Sequence[Job], only: Path | None = None) -> list[Unselected]:
    """Of the lists that can be read here. The others lie on the nodes."""
    found: list[Unselected] = []
    for path, chosen in _choices(schedule, jobs).items():
        if None not in chosen and only in (None, path):
            with suppress(ArchiverError, OSError):
                found += (_entry(path, seed) for seed in _seeds(path) if seed.frequency not in chosen)
    return found


def unselected_in(seed_list: Path) -> list[Unselected]:
    """By a schedule here or near the list. If none uses it, those whose frequency no job could select."""
    path = seed_list.resolve()
    for folder in (Path(), Path("deploy"), *path.parents[:2]):
        with suppress(ArchiverError, OSError, ValueError):
            if path in _choices(schedule := folder / SCHEDULE, jobs := read_jobs(schedule)):
                return unselected(schedule, jobs, path)
    is_used, found = False, []
    for seed in _seeds(path):
        is_used = is_used or bool(seed.frequency or "frequency" in seed.metadata)
        if not seed.frequency:
            found.append(seed)
    return [_entry(path, seed) for seed in found if is_used]


def describe_unselected(seeds: Sequence[Unselected]) -> Iterator[str]:
    if seeds:
        yield f"No job selects {counted(len(seeds), 'seed')}. Change the frequency, or add a job for it:"
    for seed in seeds[:SHOWN]:
        frequency = f"frequency {seed['frequency']}" if seed["frequency"] else "no frequency"
        yield f"  {seed['url']} ({frequency}; {seed['list']}, line {seed['line']})"
    if len(seeds) > SHOWN:
        yield f"  and {len(seeds) - SHOWN:,} more, which --json lists"


def _choices(schedule: Path, jobs: Sequence[Job]) -> dict[Path, set[str | None]]:
    """The frequencies that the jobs take from each list. None stands for a job that takes every seed."""
    choices: defaultdict[Path, set[str | None]] = defaultdict(set)
    for job in jobs:
        given, frequency = job.arguments.get("seeds"), job.arguments.get("frequency")
        with suppress(ArchiverError):  # a spider that needs no list
            path = schedule.parent / Path(given).expanduser() if given else starter_list(job.spider)
            choices[path.resolve()].update(parse_frequencies(frequency) if frequency else [None])
    return choices


def _seeds(path: Path) -> Iterator[Seed]:
    return (item for item in read_seeds(path) if isinstance(item, Seed))


def _entry(path: Path, seed: Seed) -> Unselected:
    frequency = seed.frequency or seed.metadata.get("frequency")
    return {"url": seed.url, "frequency": frequency, "list": str(path), "line": seed.line}
