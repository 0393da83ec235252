"""When a job is due. Times are seconds since the epoch, which no change of the clocks disturbs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from archiver.errors import did_you_mean

FIRST_LOOK = 60

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@dataclass(frozen=True)
class Calendar:
    """As in Debian's cron, a fixed time that the clocks skip is due when they jump, and one that they
    repeat is due the first time."""

    cron: str
    zone: ZoneInfo

    def __str__(self) -> str:
        return f"{self.cron} {self.zone.key}"

    def after(self, moment: float) -> Iterator[float]:
        times = (time.timestamp() for time in CronSim(self.cron, datetime.fromtimestamp(moment, self.zone)))
        return (time for time in times if time > moment)  # in a repeated hour, CronSim starts in its first

    def latest(self, since: float, now: float) -> float | None:
        return max(takewhile(lambda time: time <= now, self.after(since)), default=None)

    def counts_from(self, now: float) -> float:
        """A new job is due in its own minute, but does not catch up on the past."""
        return now - FIRST_LOOK

    def show(self, moment: float) -> str:
        return datetime.fromtimestamp(moment, self.zone).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Once(Calendar):
    """Of a job that is due at one moment, however late the timer first sees it."""

    cron: str = "once"
    zone: ZoneInfo = field(default_factory=lambda: ZoneInfo("UTC"))
    moment: float = 0

    def after(self, moment: float) -> Iterator[float]:
        return iter([self.moment] if self.moment > moment else [])

    def counts_from(self, now: float) -> float:
        return 0


def parse_cron(text: str) -> str:
    fields = _SHORTHANDS.get(text.strip().lower(), text).split()
    if len(fields) != 5:
        raise ValueError(f"{text!r} does not have the five fields minute, hour, day, month and weekday")
    try:
        next(CronSim(" ".join(fields), datetime(2000, 1, 1)))
    except CronSimError as error:
        raise ValueError(f"{text!r} has a {str(error).lower()}") from None
    except StopIteration:
        raise ValueError(f"{text!r} is never due") from None
    return " ".join(fields)


def parse_zone(text: str) -> ZoneInfo:
    try:
        return ZoneInfo(text.strip())
    except (LookupError, ValueError, OSError):
        name = text.strip().lower()
        zones = available_timezones()
        close = [zone for zone in zones if name in (zone.lower(), zone.lower().rpartition("/")[2])]
        hint = did_you_mean(min(close, default=text), zones)
        if "did you mean" not in hint:
            hint = ": write one like Europe/Amsterdam"
        raise ValueError(f"there is no time zone {text!r}{hint}") from None
