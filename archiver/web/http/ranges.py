"""206 responses: whether one holds its whole file, and how to ask for that."""

import re

from archiver.web.http.head import Head

PARTIAL = "partial-content"  # the note on a capture that holds only a part
_CONTENT_RANGE = re.compile(r"(?:bytes[ =:]*)?([0-9]{1,18})-([0-9]{1,18})/([0-9]{1,18})", re.IGNORECASE)


def is_partial(head: Head) -> bool:
    if head.status != 206:
        return False
    span = _CONTENT_RANGE.fullmatch(head.get("content-range"))
    return not span or int(span[1]) > 0 or int(span[2]) + 1 < int(span[3])


def next_range(head: Head, asked: str | None) -> str | None:
    """The Range to try after this answer to `asked`: "" for none, or None if there is no more to try.

    The file is asked for in one piece, since replay cannot join several records.
    """
    if asked and head.status in (400, 416, 501):
        return ""  # a part is better than an error
    if not is_partial(head):
        return None
    if asked is None:
        return "bytes=0-"
    # Some servers limit only a range without an end.
    span = _CONTENT_RANGE.fullmatch(head.get("content-range"))
    return f"bytes=0-{int(span[3]) - 1}" if span and asked == "bytes=0-" else None
