"""What the pages of one harvest share."""

import hashlib
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from archiver.crawls.folder import CONTROL, STATE, is_running
from archiver.ui.accounts.roles import Request
from archiver.ui.harvests.mirror import patches_of
from archiver.ui.harvests.models import Harvest, Kind, State
from archiver.ui.harvests.readings import Reading, latest

GOING = (State.RUNNING, State.PAUSED)


def harvest_at(pk: int) -> Harvest:
    return get_object_or_404(Harvest.objects.select_related("collection", "started_by"), pk=pk)


def active_folder(harvest: Harvest) -> Path:
    """That of the patch that is running, or else its own."""
    if harvest.state not in GOING or is_running(harvest.folder):
        return harvest.folder
    return next(filter(is_running, patches_of(harvest)), harvest.folder)


def has_crawl(harvest: Harvest) -> bool:
    return harvest.kind != Kind.IMPORTED and (harvest.folder / STATE).exists()


def can_steer(harvest: Harvest) -> bool:
    return harvest.state != State.FINISHED and has_crawl(harvest)


def changed_at(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0


def reading_of(harvest: Harvest, folder: Path, what: Hashable, read: Callable[[], Any]) -> Reading:
    is_live = harvest.state in GOING
    version = harvest.state, is_live or harvest.revision, changed_at(folder / CONTROL)
    return latest((folder, what), version, read, is_live=is_live)


def show(request: Request, harvest: Harvest, tab: str, *readings: Reading, **context: Any) -> HttpResponse:
    """The page asks again every few seconds, and gets the parts that have changed."""
    head = digest(harvest.state, harvest.problem, harvest.verdict, harvest.checked_revision)
    body = digest(head, harvest.urls, [reading.time for reading in readings])
    if request.htmx and request.headers.get("Shown-Body") == body:
        return HttpResponse(status=204)
    context |= {
        "harvest": harvest,
        "tab": tab,
        "is_going": harvest.state in GOING,
        "has_crawl": has_crawl(harvest),
        "can_steer": can_steer(harvest),
        "shown": {"head": head, "body": body},
        "has_head": bool(request.htmx) and request.headers.get("Shown-Head") == head,
        "is_reading": not all(reading.time for reading in readings),
        "errors": list(dict.fromkeys(reading.error for reading in readings if reading.error)),
    }
    return render(request, f"harvests/{tab}.html", context)


def digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
