"""Runs a study: reads the datasets and topics, and gathers every table in one JSON document."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace

from archiver.analysis.captures.crawled import of_harvests
from archiver.analysis.captures.span import Span
from archiver.analysis.database import Database, open_database
from archiver.analysis.topics import tables
from archiver.analysis.topics.datasets import Dataset, load_dataset
from archiver.analysis.topics.gaps import Gaps, SeedOutput
from archiver.analysis.topics.normalise import define_normalise
from archiver.analysis.topics.plan import Plan
from archiver.analysis.topics.seed_list import write_seed_list
from archiver.analysis.topics.sources import load_topics
from archiver.analysis.topics.subsets import choose_sources, cut_subset
from archiver.analysis.topics.tables import Json
from archiver.collection.indexes.link_files import find_link_files


def run_study(
    plan: Plan, seeds: SeedOutput | None = None, progress: Callable[[str], object] = lambda _: None
) -> Json:
    """What `archiver topics --json` prints. `progress` is told of each step as it starts."""
    datasets = _find_datasets(plan)
    reference = datasets[plan.reference or next(iter(datasets))]
    topics = {name: f"topics_{number}" for number, name in enumerate(plan.topics)}
    with open_database(plan.memory, plan.spill) as db:
        define_normalise(db, plan.languages)
        for name, subset in plan.subsets.items():
            choose_sources(db, datasets[name], subset, plan)
        sources = {}
        for name, table in topics.items():
            progress(f"Reading the topics of {name}")
            sources[name] = asdict(load_topics(db, table, plan.topics[name], plan.sources))
        for name, dataset in datasets.items():
            progress(f"Reading the links of {name}")
            if dataset.parent:
                cut_subset(db, dataset, plan.subsets[name], datasets)
            else:
                load_dataset(db, dataset, plan)
            tables.rank_anchors(db, dataset, max(plan.listed, *plan.cutoffs, 0))
            for table in topics.values():
                tables.match(db, dataset, table)
        progress("Comparing")
        results = {name: _measure(db, dataset, reference, topics, plan) for name, dataset in datasets.items()}
        progress(f"Finding what {reference.name} never crawled")
        gaps = Gaps(db, reference, list(topics.values()))
        uncrawled = gaps.summary(plan.listed)
        if seeds:
            progress(f"Writing {seeds.path}")
            uncrawled["seed_list"] = write_seed_list(gaps.seeds(seeds, plan), seeds.path)
    settings = {"year": plan.year, "external": plan.external, "keep_www": plan.keep_www}
    return {
        "datasets": results,
        "topics": sources,
        "reference": reference.name,
        "uncrawled": uncrawled,
        "settings": settings | {"languages": list(plan.languages)},
    }


def _find_datasets(plan: Plan) -> dict[str, Dataset]:
    datasets: dict[str, Dataset] = {}
    for name, path in plan.links.items():
        files, period = find_link_files(path), plan.period_of(name)
        files = replace(files, records=of_harvests(path, files.records, period))
        datasets[name] = Dataset(name, f"dataset_{len(datasets)}", files, Span(period))
    for name, subset in plan.subsets.items():
        parent = datasets[subset.of]
        datasets[name] = Dataset(name, f"dataset_{len(datasets)}", parent.files, parent.span, parent)
    return datasets


def _measure(
    db: Database, dataset: Dataset, reference: Dataset, topics: Mapping[str, str], plan: Plan
) -> Json:
    coverage = {}
    for name, table in topics.items():
        coverage[name] = tables.coverage(db, dataset, table)
        coverage[name]["top_anchors"] = tables.top_matches(db, dataset, table, plan.cutoffs)
        if dataset is not reference:
            coverage[name]["only_here"] = tables.only_in(db, dataset, reference, table, plan.listed)
            coverage[name]["only_in_reference"] = tables.only_in(db, reference, dataset, table, plan.listed)
    return tables.sizes(db, dataset) | {
        "coverage": coverage,
        "subset_of": dataset.parent.name if dataset.parent else None,
        "period": dataset.span.document(),
        "stages": dataset.stages,
        "crawled_targets": tables.crawled_targets(db, dataset),
        "overlap": tables.overlap(db, reference, dataset),
        "tlds": tables.target_tlds(db, dataset, plan.listed),
        "top_anchors": tables.top_anchors(db, dataset, plan.listed),
        "anchor_frequencies": tables.anchor_frequencies(db, dataset),
        "notes": dataset.notes,
    }
