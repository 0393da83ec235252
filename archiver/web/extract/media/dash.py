"""Links in a DASH manifest (ISO/IEC 23009-1): the segments of one rendition."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from archiver.web.extract.collector import LINKS_CAPPED, LinkSource
from archiver.web.extract.media.playlist import (
    LIVE,
    MAX_LIVE_SEGMENTS,
    MAX_PLAYLIST_BYTES,
    MAX_SEGMENTS,
    UNREADABLE,
)
from archiver.web.link import MEDIA

_DURATION = re.compile(r"P(?:0+Y)?(?:0+M)?(?:([\d.]+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?")
_UNIT_SECONDS = (86_400, 3600, 60, 1)
_IDENTIFIER = re.compile(r"\$(\w*)(?:%0(\d{1,2})d)?\$")
_MAX_TEMPLATE_CHARS = 4096


class _Span(NamedTuple):
    """How long a period lasts, or has lasted so far, in seconds."""

    length: float
    window: float | None = None  # of a live stream: how far back its segments are kept


def find_links(data: bytes, date: str, source: LinkSource) -> None:
    """`date` is the response's, and tells how far a live stream has come."""
    try:
        manifest = fromstring(data[:MAX_PLAYLIST_BYTES].decode(errors="replace").lstrip())
        for period, span in _periods(manifest, date):
            if span.window is not None:
                source.found.note(LIVE)
            for adaptation, representation in _rendition(period):
                _add_track((manifest, period, adaptation, representation), span, source)
    except (ParseError, ValueError, ArithmeticError):
        source.found.note(UNREADABLE)


def _periods(manifest: Element, date: str) -> Iterator[tuple[Element, _Span]]:
    periods, start = manifest.findall("{*}Period"), 0.0
    end, window = _seconds(manifest.get("mediaPresentationDuration")), None
    if manifest.get("type") == "dynamic":
        end, window = _age(manifest, date), _seconds(manifest.get("timeShiftBufferDepth")) or math.inf
    for period, following in zip(periods, [*periods[1:], manifest], strict=False):
        start = _seconds(period.get("start")) or start
        length = _seconds(period.get("duration")) or (_seconds(following.get("start")) or end) - start
        yield period, _Span(length, window)
        start += length


def _age(manifest: Element, date: str) -> float:
    with suppress(ValueError):
        now = parsedate_to_datetime(date) if date else datetime.fromisoformat(manifest.get("publishTime", ""))
        start = datetime.fromisoformat(manifest.get("availabilityStartTime", ""))
        now, start = (time if time.tzinfo else time.replace(tzinfo=UTC) for time in (now, start))
        return (now - start).total_seconds()
    return 0


def _rendition(period: Element) -> list[tuple[Element, Element]]:
    """The best picture, the best of the first sound, and all subtitles."""
    chosen: dict[object, tuple[Element, Element]] = {}
    for adaptation in period.findall("{*}AdaptationSet"):
        if representations := adaptation.findall("{*}Representation"):
            best = max(representations, key=_bandwidth)
            mime = adaptation.get("contentType") or adaptation.get("mimeType") or best.get("mimeType", "")
            kind = mime[:5] if mime.startswith(("video", "audio")) else adaptation
            if kind not in chosen or (kind == "video" and _bandwidth(best) > _bandwidth(chosen[kind][1])):
                chosen[kind] = adaptation, best
    return list(chosen.values())


def _add_track(levels: Sequence[Element], span: _Span, source: LinkSource) -> None:
    """Each of the `levels` inherits from those before it."""
    file, template, timeline, parts = "", dict[str, str](), list[Element](), list[Element]()
    for child in source.found.metered(child for level in levels for child in _first_of_each(level, source)):
        match child.tag.rpartition("}")[2]:
            case "BaseURL" if base := (child.text or "").strip():
                source = source.rebased(base)
                file = source.base
            case "SegmentTemplate":
                template |= child.attrib
                timeline = child.findall("{*}SegmentTimeline/{*}S") or timeline
            case "SegmentList" | "SegmentBase":
                parts += child
    values = {"": "$", "RepresentationID": levels[-1].get("id", ""), "Bandwidth": str(_bandwidth(levels[-1]))}
    source.add(_filled(template.get("initialization", ""), values), MEDIA)
    listed = [part.get("media") for part in source.found.metered(parts) if part.get("media")]
    for part in parts:
        source.add(part.get("sourceURL"), MEDIA)
    for reference in listed[:MAX_SEGMENTS] if span.window is None else listed[-MAX_LIVE_SEGMENTS:]:
        source.add(reference, MEDIA)
    if "media" in template:
        for number, time in source.found.metered(_segments(template, timeline, span, source)):
            source.add(_filled(template["media"], values | {"Number": str(number), "Time": str(time)}), MEDIA)
    elif not listed and not file.endswith("/"):
        source.add(file, MEDIA)


def _first_of_each(level: Element, source: LinkSource) -> list[Element]:
    """A second BaseURL is a mirror of the first."""
    return list({child.tag: child for child in source.found.metered(reversed(level))}.values())


def _segments(
    template: dict[str, str], timeline: list[Element], span: _Span, source: LinkSource
) -> list[tuple[int, int]]:
    """The number and the time of each."""
    scale, offset = int(template.get("timescale", 1)), int(template.get("presentationTimeOffset", 0))
    steps = [step.attrib for step in timeline] or [{"d": template.get("duration", "0"), "r": "-1"}]
    number, time = int(template.get("startNumber", 1)), 0 if timeline else offset
    segments: list[tuple[int, int]] = []
    for step, following in source.found.metered(zip(steps, [*steps[1:], {}], strict=True)):
        time, duration = int(step.get("t", time)), float(step.get("d", 0))
        if (count := int(step.get("r", 0)) + 1) <= 0:  # it repeats up to the next, or the end
            room = (float(following.get("t", offset + span.length * scale)) - time) / (duration or math.inf)
            count = max(0, math.ceil(round(room, 6)) if span.window is None else math.floor(room))
        if span.window is None:
            places = range(min(count, MAX_SEGMENTS - len(segments)))
            if len(places) < count:
                source.found.note(LINKS_CAPPED)
        else:
            kept = int(min(MAX_LIVE_SEGMENTS, span.window * scale / (duration or 1)))
            places = range(max(0, count - kept), count)
        segments += [(number + place, time + place * int(duration)) for place in source.found.metered(places)]
        number, time = number + count, time + count * int(duration)
    if "endNumber" in template:
        segments = [segment for segment in segments if segment[0] <= int(template["endNumber"])]
    return segments if span.window is None else segments[-MAX_LIVE_SEGMENTS:]


def _filled(template: str, values: dict[str, str]) -> str:
    if len(template) > _MAX_TEMPLATE_CHARS or len(values["RepresentationID"]) > _MAX_TEMPLATE_CHARS:
        raise ValueError(template)
    return _IDENTIFIER.sub(lambda name: values.get(name[1], "").zfill(int(name[2] or 0)), template)


def _bandwidth(representation: Element) -> int:
    return int(representation.get("bandwidth", 0))


def _seconds(duration: str | None) -> float:
    found = _DURATION.fullmatch((duration or "").strip())
    amounts = found.groups("0") if found else ()
    return sum(float(amount) * unit for amount, unit in zip(amounts, _UNIT_SECONDS, strict=False))
