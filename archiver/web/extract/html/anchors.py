"""A page's <a> elements and the words around them. They are many, so each step takes all of them at once."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, islice, repeat
from operator import attrgetter

from archiver.web.extract.collector import LinkSource, collapse, collapse_all
from archiver.web.extract.elements import relations
from archiver.web.link import ANCHOR, Link
from archiver.web.markup.tags import PARTING
from archiver.web.markup.tree import Document, Element, Text

MAX_ANCHOR_TEXT_CHARS = 16 * 1024 * 1024  # read for one page; anchors that nest or stay open repeat it
MAX_NODES_BEFORE_IMAGE = 50
BATCH = 512

WORDS_A_SIDE = 10
MAX_CHARS_A_SIDE = 160  # for scripts without spaces
MAX_CONTEXTS = 10_000
MAX_CONTEXTS_PER_URL = 3

_MARK = "\0"  # the HTML parser leaves none in a page's own text


def separate_words(tree: Document) -> None:
    """Puts spaces around the line breaks and blocks inside anchors, so that "Anne<br>Frank" is two words."""
    for node in tree.select("a *"):  # several times as fast as a selector that names them
        if node.tag in PARTING:
            node.insert_before(Text(" "))
            node.insert_after(Text(" "))


def add_anchors(nodes: list[Element], has_relations: bool, page_size: int, source: LinkSource) -> None:
    text_left = MAX_ANCHOR_TEXT_CHARS
    batch = min(BATCH, max(1, MAX_ANCHOR_TEXT_CHARS // (page_size or 1)))  # each may hold the whole page
    for start in range(0, len(nodes), batch):
        part = nodes[start : start + batch]
        texts = list(map(attrgetter("text"), part)) if text_left > 0 else [""] * len(part)
        rels = [node.attr("rel") or "" for node in part] if has_relations and text_left > 0 else []
        text_left -= sum(map(len, texts + rels))
        nofollows = [bool(rel) and "nofollow" in relations(rel) for rel in rels] or repeat(False)
        _add(part, collapse_all(texts), nofollows, source)


def _add(nodes: list[Element], texts: list[str], nofollows: Iterable[bool], source: LinkSource) -> None:
    references = list(map(Element.attr, nodes, repeat("href")))
    if not all(references):
        references = [
            one or node.attr("xlink:href", one) for one, node in zip(references, nodes, strict=True)
        ]
    urls = source.resolve_all(references)
    if not (all_resolve := all(urls)):
        for reference, url in zip(references, urls, strict=False):
            if not url and reference is not None:
                source.found.refuse(reference)
    if not all(texts):
        texts = [text or _image_text(node) for text, node in zip(texts, nodes, strict=True)]
    rows = zip(urls, repeat(ANCHOR), texts, nofollows, strict=False)
    source.found.links += map(tuple.__new__, repeat(Link), rows if all_resolve else (r for r in rows if r[0]))
    if source.found.wants_context:
        source.found.anchors += [(url, node) for url, node in zip(urls, nodes, strict=False) if url]
    if len(urls) < len(nodes):
        raise source.found.stop()


def _image_text(anchor: Element) -> str:
    for node in islice(anchor.iter_elements(), MAX_NODES_BEFORE_IMAGE):
        if node.tag == "img" and (text := collapse(node.attr("alt") or "")):
            return text
    return ""


def contexts_of(tree: Document, anchors: Sequence[tuple[str, Element]]) -> dict[str, str]:
    """By URL, the words before and after its first anchors. This leaves marks in the tree's text."""
    anchors = anchors[:MAX_CONTEXTS]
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
        if len(known) < MAX_CONTEXTS_PER_URL:
            known.append(_around(text, starts[number_text], place))
    return {url: " ".join(filter(None, known)) for url, known in found.items()}


def _around(text: str, start: int, end: int) -> str:
    before = text[max(0, start - MAX_CHARS_A_SIDE) : start].rsplit(None, WORDS_A_SIDE)[-WORDS_A_SIDE:]
    after = text[end : end + MAX_CHARS_A_SIDE].split(None, WORDS_A_SIDE)[:WORDS_A_SIDE]
    return " ".join(before + after)
