"""The URL cycle, as a section of the census report."""

from typing import Any

from archiver.report.figures import ratio
from archiver.report.model import Bars, Block, Column, Figure, Figures, Note, Section, Table, Value

# Each total, with its title and its terms.
_STAGES = {
    "parsed": ("Links parsed", {"invalid": "invalid", "not_http": "not http(s)", "valid": "valid"}),
    "valid": (
        "Valid links",
        {"without_records": "without link records", "seen_before": "seen before", "new": "new"},
    ),
    "urls": ("URLs", {"new": "new in a link", "seeds": "seeds", "found_otherwise": "found otherwise"}),
    "attempted": ("Attempted", {"failed": "failed", "discarded": "discarded", "downloaded": "downloaded"}),
    "downloads": (
        "Downloads",
        {
            "html_200": "HTML 200",
            "other_200": "other 200",
            "redirects": "redirects",
            "not_modified": "not modified",
            "errors": "4xx and 5xx",
            "other_status": "other statuses",
        },
    ),
}
_FATES = {
    "not_followed": "kind not followed",
    "deferred": "left to the refresh plan",
    "out_of_scope": "out of scope",
    "blocked": "blocked",
    "robots_txt": "fetched as robots.txt",
    "pending": "pending",
    "attempted": "attempted",
}
_BESIDE = {
    "downloaded_again": "Downloads of a URL downloaded before",
    "not_stored": "Downloads not stored",
    "robots_fetches": "robots.txt fetches",
    "retries": "Retries",
}


def funnel_section(funnel: dict[str, Any], checks: list[dict[str, Any]]) -> Section:
    stages = [(key, *stage) for key, stage in _STAGES.items()]
    stages.insert(3, ("urls", "URLs by fate", _FATES))
    rows: list[list[Value]] = [
        [title, name, funnel[key], ratio(funnel[key], funnel[total])]
        for total, title, terms in stages
        for key, name in terms.items()
    ]
    causes = [
        [term, cause, number]
        for term in ("blocked", "failed")
        for cause, number in funnel[f"{term}_by_cause"].items()
    ]
    widths = {title: funnel[key] for key, (title, _) in _STAGES.items()} | {"HTML 200": funnel["html_200"]}
    faults = [
        Note(f"This does not hold: {check['check']} ({check['left']:,} and {check['right']:,}).", "problem")
        for check in checks
        if not check["ok"]
    ]
    blocks: list[Block] = [
        Figures([Figure(title, number) for title, number in widths.items()]),
        Bars("From links to pages", list(widths), {"Count": list(widths.values())}),
        Table(
            "funnel",
            "URL cycle",
            [Column("Of"), Column("Term"), Column("Count", "count"), Column("Share", "share")],
            rows,
        ),
        Figures([Figure(title, funnel[key]) for key, title in _BESIDE.items()]),
        *(faults or [Note(f"All {len(checks)} sums and cross-checks hold.", "good")]),
        Table(
            "causes",
            "Why URLs were not downloaded",
            [Column("Fate"), Column("Cause"), Column("URLs", "count")],
            causes,
        ),
    ]
    return Section("URL cycle", blocks)
