"""A study's JSON as a report."""

from collections.abc import Sequence

from archiver.analysis.topics.coverage_report import coverage_section
from archiver.analysis.topics.seed_list import COUNTS, joined
from archiver.analysis.topics.tables import Json
from archiver.report.figures import ratio
from archiver.report.model import Axis, Bars, Block, Column, Note, Plot, Report, Section, Series, Table, Value
from archiver.terminal import counted

STAGES = {
    "records": "Records",
    "anchor_links": "Anchor links",
    "in_year": "In the year",
    "external": "External",
}


def build_report(study: Json) -> Report:
    datasets, reference, settings = study["datasets"], study["reference"], study["settings"]
    has_period = not settings["year"] and any(
        d["period"]["from"] or d["period"]["to"] for d in datasets.values()
    )
    sections = [_links(datasets, has_period), _hosts(datasets, reference), _anchors(datasets, reference)]
    if study["topics"]:
        sections.append(coverage_section(study))
    sections.append(_uncrawled(study["uncrawled"], reference, bool(study["topics"])))
    year = f", crawled in {settings['year']}" if settings["year"] else ""
    return Report("Topic coverage", sections, f"By the text of links between {settings['external']}s{year}")


def _columns(text: Sequence[str] = (), count: Sequence[str] = (), shares: Sequence[str] = ()) -> list[Column]:
    return [
        *(Column(title) for title in text),
        *(Column(title, "count") for title in count),
        *(Column(title, "share") for title in shares),
    ]


def _links(datasets: Json, has_period: bool) -> Section:
    stages = STAGES | ({"in_year": "In the period"} if has_period else {})
    times = Table(
        "periods",
        "When the links were captured",
        _columns(["Dataset", "First", "Last"]),
        [[name, data["period"]["first"], data["period"]["last"]] for name, data in datasets.items()],
    )
    table = Table(
        "links",
        "Links per dataset",
        _columns(["Dataset"], [*stages.values(), "Links"]),
        [[name, *map(data["stages"].get, STAGES), data["links"]] for name, data in datasets.items()],
        "What is left after each step. Links are distinct (source host, target host, anchor text).",
    )
    notes = [Note(f"{name}: {note}", "warning") for name, data in datasets.items() for note in data["notes"]]
    return Section("Links", [table, times, *notes])


def _hosts(datasets: Json, reference: str) -> Section:
    keys = ("source_hosts", "target_hosts")
    crawled = {name: data["crawled_targets"]["share"] for name, data in datasets.items()}
    hosts = Table(
        "hosts",
        "Source and target hosts",
        _columns(
            ["Dataset"], ["Sources", "Targets"], ["Source overlap", "Target overlap", "Targets crawled"]
        ),
        [
            [
                name,
                *(data[key] for key in keys),
                *(data["overlap"][key]["share"] for key in keys),
                crawled[name],
            ]
            for name, data in datasets.items()
        ],
        f"Overlap is the share of the hosts of {reference} that the dataset has too.",
    )
    bars = Bars("Target hosts that were crawled", list(crawled), {"Crawled": list(crawled.values())}, "share")
    counts = Table(
        "tld_counts",
        "Top-level domains of the targets",
        _columns(["Dataset"], ["TLDs"]),
        [[name, data["tlds"]["count"]] for name, data in datasets.items()],
    )
    top = Table(
        "tlds",
        "Most linked top-level domains",
        _columns(["Dataset", "TLD"], ["Hosts", "Links"], ["Share of links"]),
        [
            [name, tld["tld"], tld["hosts"], tld["links"], tld["share"]]
            for name, data in datasets.items()
            for tld in data["tlds"]["top"]
        ],
    )
    return Section("Hosts", [hosts, bars, counts, top])


def _anchors(datasets: Json, reference: str) -> Section:
    rows: list[list[Value]] = [
        [
            name,
            data["anchors"],
            ratio(data["repeated_anchors"], data["anchors"]),
            data["overlap"]["anchors"]["share"],
            data["overlap"]["repeated_anchors"]["share"],
        ]
        for name, data in datasets.items()
    ]
    summary = Table(
        "anchors",
        "Distinct anchors",
        _columns(["Dataset"], ["Anchors"], ["Repeated", "Overlap, all", "Overlap, repeated"]),
        rows,
        f"Repeated is used more than once. Overlap is the share of the anchors of {reference} "
        "that the dataset has too.",
    )
    frequencies = Plot(
        "anchor_frequencies",
        "How often anchors are used",
        Axis("Links with the anchor", "count", log=True),
        Axis("Anchors", "count", log=True),
        [
            Series(name, [(row["uses"], row["anchors"]) for row in data["anchor_frequencies"]], "dots")
            for name, data in datasets.items()
        ],
    )
    top = Table(
        "top_anchors",
        "Most used anchors",
        _columns(["Dataset", "Anchor"], ["Links"]),
        [
            [name, row["anchor"], row["uses"]]
            for name, data in datasets.items()
            for row in data["top_anchors"]
        ],
    )
    return Section("Anchor text", [summary, frequencies, top])


def _uncrawled(uncrawled: Json, reference: str, has_topics: bool) -> Section:
    blocks: list[Block] = [
        Note(f"{reference} links to {counted(uncrawled['hosts'], 'host')} it never crawled.")
    ]
    blocks.append(_gaps(uncrawled, "by_domains", "By linking domains", "Anchors"))
    if has_topics:
        blocks.append(
            _gaps(uncrawled, "by_topics", "By topics that no link to a crawled host covers", "Topics")
        )
    if written := uncrawled.get("seed_list"):
        text = f"Wrote {counted(written['seeds'], 'seed')} to {written['path']}."
        if written["left_out"]:
            text += f" Left out {counted(written['left_out'], 'host')} with an invalid name."
        blocks.append(Note(text, "good" if written["seeds"] else "warning"))
    return Section("Linked to, but never crawled", blocks)


def _gaps(uncrawled: Json, ranking: str, title: str, described_by: str) -> Table:
    return Table(
        f"uncrawled_{ranking}",
        title,
        [*_columns(["Host"], ["Linking domains", "Links", "Uncovered topics"]), Column(described_by)],
        [
            [gap["host"], *(gap[key] for key in COUNTS), joined(gap[described_by.lower()])]
            for gap in uncrawled[ranking]
        ],
    )
