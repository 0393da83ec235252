"""Telling a page that is only a frame around a site from one that has a widget on it."""

import re

from archiver.web.markup.tree import Element, ParsedPage

MAX_OWN_ANCHORS = 3
MAX_OWN_CHARS = 200
MIN_WIDTH = 900  # pixels

_WIDGET = re.compile(r"(?<![a-z])(?:embed(?:ded)?|widgets?|player|plugins?|maps)(?![a-z])", re.IGNORECASE)
_SIZE = re.compile(r"\s*(\d{0,5})\s*([%*]?)")


def framed_site(page: ParsedPage, anchors: int) -> str | None:
    """The reference of the frame that is all there is to see, if any."""
    frame = page.tree.select_one("frameset") if page.mentions("<frameset") else None
    if frame is None and anchors <= MAX_OWN_ANCHORS:
        frame = _lone_iframe(page)
    while frame is not None and frame.tag == "frameset":
        frame = _largest_part(frame)
    reference = None if frame is None else frame.attr("src")
    return reference if reference and not _WIDGET.search(reference) else None


def _lone_iframe(page: ParsedPage) -> Element | None:
    frames = [node for node in page.tree.select("iframe[src]") if _is_wide(node)]
    body = page.tree.select_one("body")
    if len(frames) != 1 or body is None:
        return None
    own_chars = len("".join(body.text.split())) - len("".join(frames[0].text.split()))
    return frames[0] if own_chars <= MAX_OWN_CHARS else None


def _is_wide(iframe: Element) -> bool:
    size = _SIZE.match(iframe.attr("width") or "")
    return not size or not size[1] or bool(size[2]) or int(size[1]) >= MIN_WIDTH


def _largest_part(frameset: Element) -> Element | None:
    parts = [one for one in frameset.children if isinstance(one, Element) and one.tag.startswith("frame")]
    sizes = max((frameset.attr(name) or "" for name in ("rows", "cols")), key=lambda text: text.count(","))
    shares = dict(zip(range(len(parts)), map(_share, sizes.split(",")), strict=False))
    return parts[max(shares, key=shares.__getitem__)] if shares else None


def _share(size: str) -> float:
    """Roughly, in percent of the window."""
    found = _SIZE.match(size)
    if not found or found[2] == "*":
        return 50
    return int(found[1] or 0) / (1 if found[2] else 10)
