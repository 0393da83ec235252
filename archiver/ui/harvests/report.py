"""The crawl's own report. It quotes the web, so it is shown without the app's origin."""

import time
from contextlib import closing
from pathlib import Path

from django.http import HttpResponse
from django.shortcuts import redirect

from archiver.collection.access import TAKEDOWNS, Access
from archiver.collection.layout import Collection
from archiver.crawls.folder import CONTROL, LOG, SUMMARY
from archiver.crawls.report import NAME, CrawlReport
from archiver.report.html import render
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.harvests.pages import GOING, changed_at, harvest_at, has_crawl, reading_of, show
from archiver.ui.harvests.readings import Reading

OLDEST = 60  # seconds, for the report of a running crawl: it does not update itself
POLICY = (
    "sandbox allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox; default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)


@requires(Role.CURATOR)
def report(request: Request, pk: int) -> HttpResponse:
    harvest = harvest_at(pk)
    if not has_crawl(harvest):
        return redirect("harvests:harvest", pk)
    folder, is_going = harvest.folder, harvest.state in GOING
    known = harvest.collection.root  # a trial lies elsewhere, but this collection's takedowns hold for it
    taken_down = changed_at(known / TAKEDOWNS)
    changed = max(taken_down, *(changed_at(folder / name) for name in (SUMMARY, LOG, CONTROL)))
    if not is_going and harvest.root == known and changed_at(folder / NAME) > changed:
        page = (folder / NAME).read_bytes()
    else:
        what = "report", is_going, taken_down if is_going else changed
        reading = reading_of(harvest, folder, what, lambda: _made(folder, is_going, known))
        if is_going and reading.time < time.time() - OLDEST:
            reading = Reading()
        if not (page := reading.value):
            return show(request, harvest, "report", reading)
    if request.htmx:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return HttpResponse(page, headers={"Content-Security-Policy": POLICY})


def _made(folder: Path, is_going: bool, collection: Path) -> str:
    with closing(CrawlReport(folder, is_going, Access.of(Collection(collection)))) as made:
        return render(made.report())
