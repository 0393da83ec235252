"""An App whose crawls reach only a test's Site, and the buttons that start them."""

import json
import os
import re
import signal
from contextlib import contextmanager, suppress

from archiver.files import is_locked
from support.app import App, until
from support.crawl import DEFAULTS, ROOT

SCRAPYDS = ("scrapyd", "schedule-scrapyd")


def crawl_environment(site, **settings):
    """For App's `env`. None leaves a setting out."""
    any_port = site.connect_to.partition(",")[0].replace("*:80=", "*=")
    chosen = {**DEFAULTS, "ARCHIVER_CONNECT_TO": f"{site.connect_to},{any_port}", **settings}
    text = json.dumps({name: value for name, value in chosen.items() if value is not None})
    return {"ARCHIVER_SETTINGS": text, "ARCHIVER_CONTACT": "", "SCRAPYD_URL": "", "PYTHONPATH": str(ROOT)}


@contextmanager
def harvesting(folder, site, *options, **settings):
    try:
        with App(folder, *options, env=crawl_environment(site, **settings)) as app:
            yield app
    finally:
        end_scrapyd(folder)


def scrapyd_pid(folder, name="scrapyd"):
    """None unless it lives."""
    home = folder / "var" / name
    with suppress(FileNotFoundError, ValueError):
        return int((home / "pid").read_text()) if is_locked(home / "alive.lock") else None
    return None


def end_scrapyd(folder):
    for pid in filter(None, (scrapyd_pid(folder, name) for name in SCRAPYDS)):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
    until(lambda: not any(scrapyd_pid(folder, name) for name in SCRAPYDS))


def start(visitor, site_ids, trial=False, **values):
    """Gives the harvest's id."""
    page = visitor.get("/harvests/new/sites/", params={"site": site_ids, "trial": "1" if trial else ""})
    return harvest_id(page.submit("Start the trial" if trial else "Start the harvest", **values))


def harvest_id(page):
    found = re.search(r"/harvests/(\d+)/$", page.url)
    assert found, page.text
    return int(found[1])


def ended(app, pk):
    """Waits until nothing more will run, and gives the harvest's state."""
    query = (
        "SELECT state FROM harvests_harvest WHERE id = ?1 AND state IN ('finished', 'stopped', 'failed') "
        "AND NOT EXISTS (SELECT 1 FROM launch_launch WHERE harvest_id = ?1 AND is_open)"
    )
    return until(lambda: app.sql(query, pk))[0][0]


def harvest(app, visitor, site_ids, trial=False):
    ended(app, pk := start(visitor, site_ids, trial))
    return pk
