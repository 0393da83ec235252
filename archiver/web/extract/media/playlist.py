"""Links in playlists: plain m3u, and one rendition of an HLS stream with its segments and keys."""

from typing import Any

from archiver.web.extract.collector import LINKS_CAPPED, LinkSource
from archiver.web.link import MEDIA

MAX_PLAYLIST_BYTES = 4 * 1024 * 1024
MAX_SEGMENTS = 50_000  # of one track
MAX_LIVE_SEGMENTS = 100

LIVE = "live-stream"
UNREADABLE = "playlist-unreadable"

_SOUND = ("mp4a", "ac-", "ec-", "opus", "flac", "alac")


def find_links(data: bytes, source: LinkSource) -> None:
    if len(data) > MAX_PLAYLIST_BYTES:
        source.found.note(LINKS_CAPPED)
        data = data[:MAX_PLAYLIST_BYTES].rpartition(b"\n")[0]
    text = data.decode(errors="replace")
    stream = _parse(text, source) if "#EXT-X-" in text else None
    if stream is None:
        lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
        references = lines[:MAX_SEGMENTS]
        if len(lines) > MAX_SEGMENTS:
            source.found.note(LINKS_CAPPED)
    else:
        references = _rendition(stream) if stream["playlists"] else _segments(stream, source)
    for reference in references:
        source.add(reference, MEDIA)


def _parse(text: str, source: LinkSource) -> Any:
    import m3u8

    try:
        return m3u8.parse(text)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        source.found.note(UNREADABLE)  # its lines still name the segments
        return None


def _rendition(stream: Any) -> list[str]:
    """The best variant, with the sound that it plays by default and all its subtitles."""
    best = max(stream["playlists"], key=_quality)

    def group(kind: str) -> list[Any]:
        name = str(best["stream_info"].get(kind)).strip('"')
        return [
            one for one in stream["media"] if (one.get("type"), one.get("group_id")) == (kind.upper(), name)
        ]

    sound = sorted(group("audio"), key=lambda track: track.get("default") != "YES")[:1]
    return [part.get("uri") for part in (best, *sound, *group("subtitles"), *stream["session_keys"]) if part]


def _quality(variant: Any) -> tuple[bool, int]:
    """A variant with only sound may claim the highest bit rate."""
    about = variant["stream_info"]
    codecs = str(about.get("codecs", "")).strip('"').lower().split(",")
    has_picture = "resolution" in about or not all(codec.strip().startswith(_SOUND) for codec in codecs)
    return has_picture, about.get("bandwidth", 0)


def _segments(stream: Any, source: LinkSource) -> list[str]:
    segments = stream["segments"]
    if not stream["is_endlist"] and stream["playlist_type"] != "vod":
        source.found.note(LIVE)
        segments = segments[-MAX_LIVE_SEGMENTS:]
    elif len(segments) > MAX_SEGMENTS:
        source.found.note(LINKS_CAPPED)
    parts = (
        part for one in segments[:MAX_SEGMENTS] for part in (one.get("key"), one.get("init_section"), one)
    )
    return list(dict.fromkeys(part.get("uri") for part in parts if part))
