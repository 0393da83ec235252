"""Numbers, sizes and times for people to read."""

import math

from archiver.report.model import Format, Value

MISSING = "–"


def is_missing(value: Value) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def shown(value: Value, format: Format) -> str:
    if value is None or is_missing(value):
        return MISSING
    if isinstance(value, str) or not math.isfinite(value):
        return str(value)
    match format:
        case "count":
            return f"{value:,.0f}"
        case "share":
            return f"{value * 100:.2g}%" if 0 < abs(value) < 0.001 else f"{value:.1%}"
        case "bytes":
            return size(value)
        case "duration":
            return duration(value)
        case "number":
            return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
        case _:
            return str(value)


def size(count: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.0f} {unit}" if unit == "bytes" or count >= 100 else f"{count:.1f} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{rest:02d}"


def ratio(part: float | None, whole: float | None) -> float | None:
    """Missing if either is, or the whole is nothing."""
    return part / whole if whole and part is not None else None
