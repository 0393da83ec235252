"""Reading the counts of a crawl, a seed or a domain."""

from collections.abc import Mapping
from typing import Any

from archiver.frontier import reasons
from archiver.frontier.books import counts_as_page

Counts = Mapping[str, float]


def under(counts: Counts, prefix: str) -> dict[str, int]:
    """The counts whose names start with `prefix`, by the rest of their names."""
    return {
        name.removeprefix(prefix): int(n)
        for name, n in sorted(counts.items())
        if n and name.startswith(prefix)
    }


def counts_of(counts: Counts) -> dict[str, Any]:
    held = under(counts, "held/")
    return {
        **{name: int(counts.get(name, 0)) for name in ("urls", "pages", "bytes", "pending")},
        "skipped": {cause: n for cause, n in held.items() if cause not in reasons.FAILURES},
        "failed": {cause: n for cause, n in held.items() if cause in reasons.FAILURES},
    }


def stop_reason(counts: Counts, unfinished: str) -> str:
    """Why nothing more is fetched for a seed or a domain."""
    held = under(counts, "held/")
    if counts.get("pending"):
        return unfinished
    if counts.get("given-up"):
        return "unreachable"
    if reasons.QUOTA in held:
        return "quota"
    if not counts.get("pages"):
        if held.keys() & reasons.FAILURES:
            return "unreachable"
        if blocked := next(
            (cause for cause in (reasons.DISALLOWED, reasons.EXCLUDED) if cause in held), None
        ):
            return blocked
    return "trap" if reasons.TRAP in held else "complete"


def end_of_seed(counts: Counts) -> dict[str, Any]:
    """Where the seed's chain of redirects ends. Its notes are numbered by hop."""

    def last(what: str) -> str | None:
        notes = (note.split("/", 1) for note in under(counts, f"seed/{what}/"))
        return max(((int(hop), text) for hop, text in notes), default=(0, None))[1]

    status = int(last("status") or 0)
    return {
        "status": status or None,
        "problem": None if status and counts_as_page(status) else last("held"),
        "redirected_to": last("moved") or None,
    }


def has_failed(seed: Mapping[str, Any]) -> bool:
    """Whether a seed has ended with an error for its own page, whatever else it brought."""
    return (seed["status"] or 0) >= 400 and seed["stop_reason"] != "pending"
