"""The page that shows what is due when."""

import time
from datetime import UTC, datetime
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from archiver.errors import ArchiverError
from archiver.schedule.calendar import Calendar
from archiver.schedule.decisions import current
from archiver.schedule.jobs import Job, read_jobs
from archiver.schedule.state import JobRecord, Status
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.harvests.models import Harvest
from archiver.ui.launch.frequencies import calendars, site_counts
from archiver.ui.launch.models import Launch, Round
from archiver.ui.launch.queueing import contact
from archiver.ui.launch.schedule_file import last_problem, schedule_path, schedule_state
from archiver.ui.sites.models import KnownCollection, Site
from archiver.ui.sites.words import CHOICES

WAITING_SHOWN = 50


@requires(Role.CURATOR)
def schedule(request: Request) -> HttpResponse:
    now = time.time()
    waiting = Launch.objects.filter(is_open=True, admitted=None).select_related("harvest__collection")
    context = {
        "rounds": sorted(_rounds(now), key=lambda row: (row["next"], row["collection"].name)),
        "waiting": [launch.harvest for launch in waiting[:WAITING_SHOWN]],
        "unscheduled": Site.objects.harvestable().filter(frequency="").count(),
        "lacks_contact": not contact(),
        "file": schedule_path().exists() and _file(now),
    }
    return render(request, "launch/schedule.html", context)


def _rounds(now: float) -> list[dict[str, Any]]:
    calendar, collections = calendars(), KnownCollection.objects.in_bulk()
    known = {(one.collection_id, one.frequency): one for one in Round.objects.select_related("harvest")}
    rows = []
    for (collection, frequency), count in site_counts().items():
        one = known.get((collection, frequency)) or Round(since=now)
        rows.append(
            {
                "collection": collections[collection],
                "frequency": frequency,
                "label": CHOICES["frequency"][frequency],
                "count": count,
                "harvest": one.harvest,
                **_when(calendar[frequency], one.since, now),
            }
        )
    return rows


def _when(calendar: Calendar, since: float, now: float) -> dict[str, Any]:
    moment = next(calendar.after(since))
    return {"next": datetime.fromtimestamp(moment, UTC), "is_due": moment <= now}


def _file(now: float) -> dict[str, Any]:
    try:
        state, jobs = schedule_state(), read_jobs(schedule_path())
        records = state.load()
        rows = [_job(job, current(job, records.get(job.name), now), now) for job in jobs]
        return {"jobs": sorted(rows, key=lambda row: row["next"]), "problem": last_problem()}
    except ArchiverError as error:
        return {"problem": str(error)}


def _job(job: Job, record: JobRecord, now: float) -> dict[str, Any]:
    row = {
        "name": job.name,
        "collection": job.arguments.get("collection", job.spider).rstrip("/").rpartition("/")[2],
    }
    if run := record.run:
        words = {
            Status.RUNNING: (_("Running"), "busy"),
            Status.FINISHED: (_("Finished"), "good"),
            Status.FAILED: (_("Failed"), "problem"),
            Status.CANCELLED: (_("Stopped"), "warning"),
            Status.STOPPED: (_("Stopped"), "warning"),
        }
        row["state"], row["tone"] = words.get(run.status, (_("Waiting to start"), "busy"))
        row["detail"] = next(filter(None, (worker.detail for worker in run.workers)), "")
    harvest = Harvest.objects.filter(crawl=run.crawl).first() if run else None
    return row | {"harvest": harvest} | _when(job.calendar, record.since, now)
