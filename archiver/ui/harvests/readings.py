"""What takes long to read from a crawl is read aside and shared, so that no page waits for it."""

import logging
import sqlite3
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from archiver.errors import ArchiverError, message_of

logger = logging.getLogger(__name__)

PATIENCE = 0.3  # seconds that a page waits
LEAST_REST = 1.0
REST_FACTOR = 5  # times the work that a reading took, so that watching a large crawl takes little from it
KEPT = 24


class Reading(NamedTuple):
    value: Any = None
    error: str = ""
    time: float = 0  # is 0 until the first has ended


class _Subject:
    reading: Reading = Reading()
    version: Hashable = None
    next_time: float = 0
    thread: threading.Thread | None = None


_subjects: OrderedDict[Hashable, _Subject] = OrderedDict()
_lock = threading.Lock()


def latest(key: Hashable, version: Hashable, read: Callable[[], Any], *, is_live: bool) -> Reading:
    """It is read again for a new `version`, and now and then if it `is_live`. `read` has no database."""
    with _lock:
        subject = _subjects.setdefault(key, _Subject())
        _subjects.move_to_end(key)
        if len(_subjects) > KEPT:
            _subjects.popitem(last=False)
        is_due = (is_live or subject.reading.error) and time.monotonic() >= subject.next_time
        if not subject.thread and (is_due or subject.version != version):
            subject.thread = threading.Thread(target=_read, args=(subject, version, read), daemon=True)
            subject.thread.start()
        thread = subject.thread
    if thread:
        thread.join(PATIENCE)
    return subject.reading


def _read(subject: _Subject, version: Hashable, read: Callable[[], Any]) -> None:
    began = time.thread_time()
    try:
        reading = Reading(read(), time=time.time())
    except Exception as error:
        if not isinstance(error, ArchiverError | OSError | sqlite3.Error):
            logger.exception("A harvest could not be read")
        reading = Reading(error=message_of(error) or repr(error), time=time.time())
    rest = max(LEAST_REST, REST_FACTOR * (time.thread_time() - began))
    with _lock:
        subject.reading, subject.version, subject.thread = reading, version, None
        subject.next_time = time.monotonic() + rest
