"""What the app does by itself. It has its own process, so that no page waits for it.

A task finds its work in the database and the collections, so it goes on where it was after a restart.
"""

import logging
import threading
import time
from collections.abc import Callable

from django.contrib.sessions.backends.db import SessionStore

from archiver.ui.access.downloads.making import clear_downloads, make_downloads
from archiver.ui.access.search.indexing import update_indexes
from archiver.ui.access.takedowns.lists import follow_takedowns
from archiver.ui.harvests.mirror import mirror_harvests
from archiver.ui.launch.endings import remove_leftovers
from archiver.ui.launch.frequencies import start_due_harvests
from archiver.ui.launch.running import run_launches
from archiver.ui.launch.schedule_file import run_schedule_file
from archiver.ui.notifications.sending import notify
from archiver.ui.review.checking import check_harvests, check_large_harvests
from archiver.ui.review.mending import start_mends
from archiver.ui.sites.discovery import discover_collections

logger = logging.getLogger(__name__)

# Each task, and the seconds between its rounds.
TASKS: list[tuple[Callable[[], object], float]] = [
    (SessionStore.clear_expired, 3600),
    (discover_collections, 2),
    (mirror_harvests, 1),
    (run_launches, 0.5),
    (start_due_harvests, 5),
    (run_schedule_file, 5),
    (remove_leftovers, 3),
    (check_harvests, 1),
    (check_large_harvests, 5),
    (start_mends, 1),
    (update_indexes, 2),
    (follow_takedowns, 2),
    (make_downloads, 1),
    (clear_downloads, 5),
    (notify, 2),
]


def run_tasks() -> None:
    for task in TASKS:
        threading.Thread(target=_repeat, args=task, daemon=True).start()
    threading.Event().wait()


def _repeat(task: Callable[[], object], pause: float) -> None:
    last_failure = ""
    while True:
        try:
            task()
            last_failure = ""
        except Exception as error:
            if repr(error) != last_failure:
                logger.exception("%s failed, and will be tried again", task.__name__)
            last_failure = repr(error)
        time.sleep(pause)
