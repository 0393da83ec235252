"""Moments as whole microseconds since the epoch, so that every file agrees on them exactly."""

import time
from datetime import UTC, datetime, timedelta
from functools import lru_cache

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_micros(seconds: float) -> int:
    return round(seconds * 1_000_000)


def iso_date(micros: int) -> str:
    """2025-03-01T12:00:00.000000Z"""
    return f"{_second(micros // 1_000_000, '%Y-%m-%dT%H:%M:%S')}.{micros % 1_000_000:06d}Z"


def iso_second(seconds: float) -> str:
    """2025-03-01T12:00:00Z"""
    return _second(int(seconds), "%Y-%m-%dT%H:%M:%SZ")


def utc_now() -> str:
    return iso_second(time.time())


def timestamp(micros: int) -> str:
    """20250301120000"""
    return _second(micros // 1_000_000, "%Y%m%d%H%M%S")


def parse_date(text: str) -> int:
    """Read an ISO 8601 date, or raise ValueError."""
    moment = datetime.fromisoformat(text)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1)


@lru_cache(maxsize=256)
def _second(second: int, pattern: str) -> str:
    return time.strftime(pattern, time.gmtime(second))
