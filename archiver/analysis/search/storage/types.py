"""The few types by which hits are counted."""

from functools import lru_cache

from archiver.collection.indexes.cdxj import REVISIT

TYPES = ("html", "pdf", "text", "image", "audio", "video", "redirect", "other")


@lru_cache(maxsize=1024)
def type_of(mime: str) -> str:
    """Empty for a revisit, whose index line does not tell."""
    if (mime := (mime or "").lower()) == REVISIT:
        return ""
    return next((name for name in TYPES if name in mime), "other")
