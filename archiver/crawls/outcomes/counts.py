"""Reading the counts of a crawl, a seed or a domain."""

from collections.abc import Mapping
from typing import Any

from archiver.collection.statuses import is_redirect
from archiver.frontier import labels, reasons, render_notes

Counts = Mapping[str, float]


def under(counts: Counts, prefix: str) -> dict[str, int]:
    """The counts whose names start with `prefix`, by the rest of their names."""
    found = [(name[len(prefix) :], int(n)) for name, n in counts.items() if n and name.startswith(prefix)]
    return dict(sorted(found)) if found else {}


def counts_of(counts: Counts) -> dict[str, Any]:
    held = under(counts, "held/")
    routes = counts.get(f"render/{render_notes.PAGES}", 0)
    return {
        **{name: int(counts.get(name, 0)) for name in ("urls", "pages", "bytes", "pending")},
        "pages": int(counts.get("pages", 0) + routes - counts.get(f"sign/{labels.ERROR}", 0)),
        "skipped": {cause: n for cause, n in held.items() if cause not in reasons.FAILURES},
        "failed": {cause: n for cause, n in held.items() if cause in reasons.FAILURES},
        "renders": under(counts, "render/"),
    }


def end_of_seed(counts: Counts) -> dict[str, Any]:
    """Where the seed's chain of redirects ends."""
    last = {what: text for (what, _), text in sorted(_notes(counts).items())}
    status, problem, moved = last.get("status"), last.get("held"), last.get("moved")
    return {
        "status": int(status) if status else None,
        "problem": None if status and not is_redirect(int(status)) else problem,
        "redirected_to": moved or None,
    }


def signs_of_seed(counts: Counts) -> tuple[str | None, str]:
    """Of the last redirect in the seed's chain, which is None without one, and of the chain's end."""
    notes = _notes(counts)
    end = max((hop for what, hop in notes if what in ("status", "held")), default=0)
    return notes.get(("sign", end - 1), "") if end else None, notes.get(("sign", end), "")


def _notes(counts: Counts) -> dict[tuple[str, int], str]:
    """A seed's notes, by their kind and the number of the hop."""
    parts = (name.split("/", 3) for name, n in counts.items() if n and name.startswith("seed/"))
    return {(part[1], int(part[2])): part[3] for part in parts if len(part) == 4}
