"""Runs `qa` on a harvest that a job has finished, and tells the timer through the job's log."""

import json
from pathlib import Path

from archiver.collection.layout import Collection
from archiver.crawls.recorded import RecordedCrawl
from archiver.curation.qa.check import Thresholds, check
from archiver.schedule.endings import SUMMARY, last_summary, mark


def review(log: Path) -> None:
    """The crawl has judged its seeds already. This adds the comparison with their previous harvests."""
    with log.open(errors="replace") as file:
        summary = last_summary([line for line in file if SUMMARY in line])
    totals = summary.get("totals", {})
    if summary.get("state") != "finished" or not totals.get("outcomes"):
        return
    folder = Path(totals["folder"])
    harvest = RecordedCrawl.pick(Collection.open(folder.parents[1]), folder.name)
    document = check(harvest, Thresholds(), most_seeds=0)
    if document["verdict"] != "unknown":
        totals["seeds_failed"] = document["seeds_failed"]
        mark(log, SUMMARY + json.dumps(summary))
