"""Datasets cut from another: by the source's TLD, by a seed list, and without a dataset's targets."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import pyarrow as pa

from archiver.analysis.database import BATCH_ROWS, Database
from archiver.analysis.topics.datasets import Dataset, summarise
from archiver.analysis.topics.plan import Plan, Subset
from archiver.seeds import Duplicate, Seed, read_seeds
from archiver.terminal import counted


def choose_sources(db: Database, dataset: Dataset, subset: Subset, plan: Plan) -> None:
    """Reads the subset's seed lists. It needs no links yet, so a bad list is found before the long work."""
    db.execute(f"CREATE SCHEMA {dataset.id}; CREATE TABLE {dataset.id}.seeds (host VARCHAR)")
    for path in subset.seeds:
        _load_seeds(db, dataset, path, plan)


def cut_subset(db: Database, dataset: Dataset, subset: Subset, datasets: Mapping[str, Dataset]) -> None:
    schema, parent = dataset.id, datasets[subset.of].id
    under_tld = " OR ".join(["ends_with(host, '.' || ?)"] * len(subset.tlds)) or "true"
    in_seeds = f"host IN (FROM {schema}.seeds)" if subset.seeds else "true"
    db.execute(
        f"CREATE TABLE {schema}.crawled AS FROM {parent}.crawled WHERE ({under_tld}) AND {in_seeds}",
        subset.tlds,
    )
    without = " ".join(
        f"ANTI JOIN {datasets[name].id}.targets t{number} ON t{number}.host = target"
        for number, name in enumerate(subset.minus)
    )
    db.execute(f"""
        CREATE TABLE {schema}.links AS
        FROM {parent}.links SEMI JOIN {schema}.crawled c ON c.host = source {without}""")
    summarise(db, dataset)


def _load_seeds(db: Database, dataset: Dataset, path: Path, plan: Plan) -> None:
    lines, rejected = read_seeds(path), 0
    while batch := list(islice(lines, BATCH_ROWS)):
        urls = [line.url for line in batch if isinstance(line, Seed)]
        rejected += sum(not isinstance(line, Seed | Duplicate) for line in batch)
        db.register("batch", pa.table({"url": pa.array(urls, pa.string())}))
        db.execute(f"INSERT INTO {dataset.id}.seeds SELECT {plan.host('url')} FROM batch")
        db.unregister("batch")
    if rejected:
        dataset.notes.append(f"{counted(rejected, 'line')} of {path} left out; `archiver seeds` says why")
