"""A page's title, and the words around its anchors."""

from collections.abc import Sequence
from itertools import accumulate

from turbohtml import Document, Element, Text

from archiver.web.extract.collector import collapse

WORDS_A_SIDE = 10
MAX_CHARS_A_SIDE = 160  # for scripts without spaces
MAX_ANCHORS = 10_000
MAX_ANCHORS_PER_URL = 3

_MARK = "\0"  # the HTML parser leaves none in a page's own text


def title_of(tree: Document) -> str:
    title = tree.select_one("head > title") or tree.select_one("title:not(svg *)")
    return collapse(title.text) if title else ""


def contexts_of(tree: Document, anchors: Sequence[tuple[str, Element]]) -> dict[str, str]:
    """By URL, the words before and after its first anchors. This leaves marks in the tree's text."""
    anchors = anchors[:MAX_ANCHORS]
    for number, (_, node) in enumerate(anchors):
        mark = f"{_MARK}{number}{_MARK}"
        node.insert_before(Text(mark))
        node.insert_after(Text(mark))
    parts = " ".join(" ".join(tree.strings).split()).split(_MARK)
    pieces = [piece.lstrip() for piece in parts[::2]]
    text = "".join(pieces)
    starts: dict[str, int] = {}
    found: dict[str, list[str]] = {}
    for number_text, place in zip(parts[1::2], accumulate(map(len, pieces)), strict=False):
        if number_text not in starts:
            starts[number_text] = place
            continue
        known = found.setdefault(anchors[int(number_text)][0], [])
        if len(known) < MAX_ANCHORS_PER_URL:
            known.append(_around(text, starts[number_text], place))
    return {url: " ".join(filter(None, known)) for url, known in found.items()}


def _around(text: str, start: int, end: int) -> str:
    before = text[max(0, start - MAX_CHARS_A_SIDE) : start].rsplit(None, WORDS_A_SIDE)[-WORDS_A_SIDE:]
    after = text[end : end + MAX_CHARS_A_SIDE].split(None, WORDS_A_SIDE)[:WORDS_A_SIDE]
    return " ".join(before + after)
