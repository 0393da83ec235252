"""The schedule and its runs, for people and as JSON."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from archiver.crawls.folder import summary_of
from archiver.errors import ArchiverError
from archiver.schedule.decisions import current
from archiver.schedule.jobs import Job
from archiver.schedule.state import JobRecord, NodeJob, Run, Status
from archiver.terminal import counted


def describe_worker(job: Job, run: Run, worker: NodeJob, now: float) -> str:
    line = f"{run.job_id(worker)} on {worker.node}: {worker.status}"
    if worker.status is Status.WAITING and worker.at > now:
        line += f" until {job.calendar.show(worker.at)}"
    totals = _totals(worker)
    if failed := _seeds_failed(worker):
        outcomes = ", ".join(f"{n:,} {name}" for name, n in totals.get("outcomes", {}).items())
        line += f", but fails qa on {counted(failed, 'seed')} [{outcomes}]"
    if not worker.status.is_open and isinstance(urls := totals.get("urls"), int):
        line += f", {counted(urls, 'URL')} captured"
        line += f", {counted(pages, 'page')}" if isinstance(pages := totals.get("pages"), int) else ""
    return f"{line} ({worker.detail})" if worker.detail else line


def _totals(worker: NodeJob) -> dict[str, Any]:
    """As the job ended, or as patches have left them if the collection is on this machine."""
    if worker.status is Status.FINISHED and (folder := worker.totals.get("folder")):
        with suppress(ArchiverError, OSError):
            if (summary := summary_of(Path(folder))).get("patches"):
                return {**worker.totals, **summary["totals"]}
    return dict(worker.totals)


def _seeds_failed(worker: NodeJob) -> int | None:
    """None if no seed has been judged."""
    totals = _totals(worker)
    return totals.get("seeds_failed") if worker.status is Status.FINISHED and totals.get("outcomes") else None


def describe_job(job: Job, record: JobRecord | None, now: float) -> Iterator[str]:
    facts = job_facts(job, record, now)
    due = f", due since {facts['due']}" if facts["due"] else ""
    yield f"{job.name}: {job.spider} at {job.calendar}{due}, next {facts['next']}"
    if record and (run := record.run):
        yield from (f"  {describe_worker(job, run, worker, now)}" for worker in run.workers)


def job_facts(job: Job, record: JobRecord | None, now: float) -> dict[str, Any]:
    record, calendar = current(job, record, now), job.calendar
    due, upcoming = calendar.latest(record.since, now), next(calendar.after(max(record.since, now)), None)
    return {
        "name": job.name,
        "cron": calendar.cron,
        "timezone": calendar.zone.key,
        "spider": job.spider,
        "arguments": dict(job.arguments),
        "settings": dict(job.settings),
        "nodes": list(job.nodes),
        "due": due and calendar.show(due),
        "next": upcoming and calendar.show(upcoming),
        "run": record.run and _run_facts(job, record.run),
    }


def _run_facts(job: Job, run: Run) -> dict[str, Any]:
    workers = [
        {
            "node": worker.node,
            "job_id": run.job_id(worker),
            "state": worker.status,
            "not_before": job.calendar.show(worker.at) if worker.status is Status.WAITING else None,
            "failures": worker.failures,
            "detail": worker.detail or None,
            "totals": _totals(worker),
        }
        for worker in run.workers
    ]
    failed = [n for n in map(_seeds_failed, run.workers) if n is not None]
    verdict = "unknown" if not failed else "fail" if any(failed) else "pass"
    return {"crawl": run.crawl, "state": run.status, "verdict": verdict, "workers": workers}
