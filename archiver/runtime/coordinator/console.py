"""What a crawl tells its operator: a live line on a terminal, and otherwise a line every few seconds."""

import logging
import os
import sys
import time
from collections import deque
from collections.abc import Mapping
from typing import TYPE_CHECKING

from archiver.report.figures import duration, size
from archiver.terminal import printable

if TYPE_CHECKING:
    from rich.status import Status
    from scrapy.settings import BaseSettings

LINE_INTERVAL = 5.0
RATE_WINDOW = 10.0


class Console:
    def __init__(self, is_on: bool = True, has_log_file: bool = False) -> None:
        self._is_on, self._has_log_file = is_on, has_log_file
        self._live: Status | None = None
        self._last_line = time.monotonic()
        self._history: deque[tuple[float, float]] = deque()

    @classmethod
    def of(cls, settings: "BaseSettings") -> "Console":
        return cls(settings.getbool("LOG_ENABLED"), bool(settings.get("LOG_FILE")))

    def say(self, text: str) -> None:
        """Shown whatever LOG_LEVEL is, and copied to LOG_FILE."""
        self.log(text)
        if self._is_on:
            try:
                print(printable(text), file=sys.stderr, flush=True)
            except OSError:  # nobody is reading any more, which is no reason to stop
                self._is_on = False
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())

    def progress(self, totals: Mapping[str, float], seconds: float, remark: str = "") -> None:
        now, urls = time.monotonic(), totals.get("urls", 0)
        self._history.append((now, urls))
        while self._history[0][0] < now - RATE_WINDOW:
            self._history.popleft()
        since, before = self._history[0]
        held = sum(count for name, count in totals.items() if name.startswith("held/"))
        line = (
            f"{duration(seconds)}  {urls:,.0f} captured ({size(totals.get('bytes', 0))}), "
            f"{totals.get('pending', 0):,.0f} pending, {held:,.0f} left out, "
            f"{(urls - before) / max(now - since, 1):,.1f} URLs/s  {remark}"
        ).rstrip()
        is_live = self._is_on and sys.stderr.isatty()
        if is_live:
            self._show_live(line)
        if now - self._last_line >= LINE_INTERVAL:
            self._last_line = now
            self.log(line) if is_live or self._has_log_file else self.say(line)

    def end_progress(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def _show_live(self, line: str) -> None:
        from rich.console import Console as RichConsole
        from rich.text import Text

        if self._live is None:
            self._live = RichConsole(stderr=True).status("", refresh_per_second=5)
            self._live.start()
        self._live.update(Text(printable(line)))

    def log(self, text: str) -> None:
        if self._has_log_file:
            record = logging.LogRecord("archiver", logging.INFO, "", 0, "%s", (printable(text),), None)
            for handler in logging.root.handlers:
                handler.handle(record)
