"""How a scrapyd job ended, by its log. scrapyd itself calls every job finished, even a killed one."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

SUMMARY = "archiver-summary "
# A crawl cannot tell who asked it to stop, so its node adds one of these lines.
CANCELLED_LINE = "archiver-cancelled: an operator cancelled this job"
INTERRUPTED_LINE = "archiver-interrupted: scrapyd is stopping"

LONGEST_DETAIL = 500

_ERROR = re.compile(r"(?:ERROR|CRITICAL): (.*)")
_USERINFO = re.compile(r"(?<=://)[^/\s]*@")


class Cause(Enum):
    FINISHED = auto()
    LIMIT = auto()
    CANCELLED = auto()
    INTERRUPTED = auto()
    CRASHED = auto()


@dataclass(frozen=True)
class JobEnding:
    cause: Cause
    detail: str = ""
    totals: Mapping[str, Any] = field(default_factory=dict)


def mark(log: Path, line: str) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a") as file:
        file.write(f"\n{line}\n")


def read_ending(log: str, crawl: str) -> JobEnding:
    lines = log.split("\n")
    summary = last_summary(lines, crawl)
    state, reason = summary.get("state"), str(summary.get("stop_reason"))
    totals = summary.get("totals") or {}
    if state == "finished":
        return JobEnding(Cause.FINISHED, "at max_duration" if reason == "time" else "", totals)
    if CANCELLED_LINE in lines:
        return JobEnding(Cause.CANCELLED, "", totals)
    if state == "stopped" and reason != "shutdown":
        return JobEnding(
            Cause.LIMIT, "a trial, for lack of ARCHIVER_CONTACT" if reason == "trial" else reason, totals
        )
    if INTERRUPTED_LINE in lines:
        return JobEnding(Cause.INTERRUPTED, "scrapyd was stopped", totals)
    if state == "stopped":
        return JobEnding(Cause.CANCELLED, "", totals)
    if state:
        return JobEnding(Cause.CRASHED, brief(str(summary.get("error"))), totals)
    errors = _ERROR.findall(log)
    return JobEnding(
        Cause.CRASHED, brief("ended without a summary" + (f", after: {errors[-1]}" if errors else ""))
    )


def brief(text: str) -> str:
    """Another program's message, fit to keep and show."""
    return _USERINFO.sub("", text.strip().rpartition("\n")[2])[:LONGEST_DETAIL]


def last_summary(lines: Sequence[str], crawl: str | None = None) -> dict[str, Any]:
    return next(filter(None, (_summary(line, crawl) for line in reversed(lines))), {})


def _summary(line: str, crawl: str | None) -> dict[str, Any] | None:
    if SUMMARY not in line:
        return None
    try:
        summary = json.loads(line.partition(SUMMARY)[2])
    except (ValueError, RecursionError):
        return None
    return summary if isinstance(summary, dict) and crawl in (None, summary.get("crawl")) else None
