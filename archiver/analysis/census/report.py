"""A census as a report."""

from typing import Any

from archiver.analysis.census.funnel_report import funnel_section
from archiver.analysis.census.growth_report import growth_section
from archiver.report.figures import ratio
from archiver.report.model import (
    Axis,
    Bars,
    Block,
    Column,
    Figure,
    Figures,
    Format,
    Note,
    Plot,
    Report,
    Section,
    Series,
    Table,
)

TLDS_DRAWN = 15

Census = dict[str, Any]


def build_report(census: Census) -> Report:
    sections = [
        _overview(census),
        census["funnel"] and funnel_section(census["funnel"], census["checks"]),
        _objects(census),
        _servers(census),
        census["time"] and _rates(census["time"]),
        _coverage(census),
        growth_section(census["extrapolation"]),
    ]
    return Report(
        f"Census of {census['crawl']}",
        [*filter(None, sections)],
        f"{census['spider'] or 'A crawl'}, {census['state']}",
    )


def _overview(census: Census) -> Section:
    values = census["parameters"]
    figures = [
        Figure("D, downloads", values["D"]),
        Figure("q, share of HTML 200", values["q"], "share"),
        Figure("l, links per page", values["l"], "number"),
        Figure("p, share of new links", values["p"], "share"),
        Figure("S, downloads per second", values["S"], "number"),
    ]
    return Section("The crawl", [*(Note(note, "warning") for note in census["notes"]), Figures(figures)])


def _objects(census: Census) -> Section:
    sizes, depth, dynamic = census["bytes"], census["depth"] or {}, census["dynamic"]
    figures = [
        Figure("Bytes", sizes["total"], "bytes"),
        Figure("Mean per object", sizes["mean"], "bytes"),
        Figure("Median per object", sizes["median"], "bytes"),
        Figure("Mean per HTML page", sizes["mean_html_200"], "bytes"),
        Figure("Mean depth of HTML pages", depth.get("mean"), "number"),
        Figure("Dynamic downloads", dynamic["share"], "share"),
        Figure("Dynamic HTML pages", dynamic["html_200_share"], "share"),
    ]
    downloads = Column("Downloads", "count")
    blocks: list[Block] = [
        Figures(figures),
        _shares("statuses", "Statuses", "Status", "Downloads", census["statuses"]),
        _listed(
            "mime-types",
            "MIME types",
            [Column("Type"), downloads, Column("Bytes", "bytes")],
            census["mime_types"],
        ),
        *(_depths(depth["levels"]) if depth else ()),
        _listed("sizes", "Sizes", [Column("Up to", "bytes"), downloads], sizes["histogram"]),
    ]
    return Section("Downloads", blocks)


def _depths(levels: list[dict[str, Any]]) -> list[Block]:
    labels, downloads = [str(row["depth"]) for row in levels], [row["downloads"] for row in levels]
    columns = [Column(title, "count") for title in ("Depth", "Downloads", "HTML 200")]
    return [
        Bars("Downloads by depth", labels, {"Downloads": downloads}),
        _listed("depth", "Depth", columns, levels),
    ]


def _servers(census: Census) -> Section:
    robots = _shares("robots", "robots.txt", "Outcome", "Origins", census["robots"])
    if census["dns"] is None:
        return Section("Servers", [robots])
    blocks: list[Block] = [
        _shares("dns", "DNS", "Outcome", "Hosts", census["dns"]),
        robots,
        Figures([Figure("Origins that disallowed a URL", census["origins_that_disallowed"])]),
    ]
    return Section("Servers", blocks)


def _rates(time: dict[str, Any]) -> Section:
    width = time["interval_seconds"]

    def plot(name: str, title: str, format: Format, keys: dict[str, str]) -> Plot:
        series = [
            Series(
                label, [(row["start"] + width / 2, row[key] / width) for row in time["intervals"] if width]
            )
            for key, label in keys.items()
        ]
        return Plot(name, title, Axis("Time crawled", "duration"), Axis("Per second", format), series)

    figures = [
        Figure("Runs", time["runs"]),
        Figure("Time crawled", time["seconds"], "duration"),
        Figure("Time stopped", time["seconds_stopped"], "duration"),
        Figure("Peak downloads per second", time["peak_downloads_per_second"], "number"),
        Figure("Bandwidth per second", time["bytes_per_second"], "bytes"),
    ]
    rate = plot("rate", "Rate", "number", {"downloads": "Downloads", "html_200": "HTML 200"})
    return Section(
        "Over time", [Figures(figures), rate, plot("bandwidth", "Bandwidth", "bytes", {"bytes": "Bytes"})]
    )


def _coverage(census: Census) -> Section:
    crawled, tlds, others = census["crawled"], census["tlds"], census["compared"]
    titles = {"pages": "Pages", "hosts": "Hosts", "plds": "PLDs", "tlds": "TLDs"}
    drawn = tlds[:TLDS_DRAWN]
    shares = {"This crawl": [row["share"] for row in drawn]}
    shares |= {name: [row["compared"][name] for row in drawn] for name in others}
    blocks: list[Block] = [
        Figures([Figure(f"{title} crawled", crawled[key]) for key, title in titles.items()]),
        Table(
            "graphs",
            "Graphs",
            [Column("Level"), Column("Nodes", "count"), Column("Edges", "count")],
            [[level, size["nodes"], size["edges"]] for level, size in census["graphs"].items()],
        ),
        Bars("Pages by TLD", [row["tld"] for row in drawn], shares, "share"),
        Table(
            "tlds",
            "TLDs",
            [
                Column("TLD"),
                Column("Pages", "count"),
                *(Column(name, "share") for name in ("This crawl", *others)),
            ],
            [[row["tld"], row["pages"], row["share"], *row["compared"].values()] for row in tlds],
        ),
    ]
    return Section("Coverage", blocks)


def _shares(name: str, title: str, what: str, unit: str, counts: dict[str, int]) -> Table:
    total = sum(counts.values())
    rows = [(key.replace("_", " "), number, ratio(number, total)) for key, number in counts.items()]
    return Table(name, title, [Column(what), Column(unit, "count"), Column("Share", "share")], rows)


def _listed(name: str, title: str, columns: list[Column], rows: list[dict[str, Any]]) -> Table:
    return Table(name, title, columns, [list(row.values()) for row in rows])
