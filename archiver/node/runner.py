"""Runs a scrapyd job, and stops it cleanly when scrapyd stops or dies.

scrapyd holds the other end of a job's standard input, so the end of that input is the sign of both.
"""

import os
import signal
import stat
import sys
import threading
import warnings
from contextlib import suppress
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.schedule.endings import INTERRUPTED_LINE, mark


def _stop_with_scrapyd(log: Path) -> None:
    os.read(0, 1)
    with suppress(OSError):
        mark(log, INTERRUPTED_LINE)
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> None:
    logs = [Path(word.removeprefix("LOG_FILE=")) for word in sys.argv if word.startswith("LOG_FILE=")]
    # A listing of spiders has no log. A crawl's worker processes have no pipe, and stop with their parent.
    is_job = bool(logs) and stat.S_ISFIFO(os.fstat(0).st_mode)
    if is_job:
        threading.Thread(target=_stop_with_scrapyd, args=(logs[-1],), daemon=True).start()
    warnings.filterwarnings("ignore", "pkg_resources is deprecated")
    from scrapyd import runner

    try:
        runner.main()
    finally:
        if is_job:
            from archiver.node.review import review

            with suppress(ArchiverError, OSError):  # the crawl's own verdicts stand
                review(logs[-1])


if __name__ == "__main__":
    main()
