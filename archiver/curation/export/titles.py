"""A page's title, for much less than it takes to parse the page."""

import re

from archiver.collection.indexes.captures import StoredCapture
from archiver.web.extract.collector import collapse
from archiver.web.extract.formats import format_of
from archiver.web.extract.html.flat import is_small
from archiver.web.http.content import read_body
from archiver.web.markup.charset import decode_html
from archiver.web.markup.tree import parse_tree

MAX_TITLE = 500
_FIRST_TITLE = re.compile(rb"<title(>[^<]*+</title>)?", re.IGNORECASE)


def plain_title(capture: StoredCapture) -> str:
    """The title that `words_of` would give, if nothing after it in the page can change that. Else ""."""
    record, head = capture.response, capture.head
    if head.mime != "text/html" or not 200 <= head.status < 300 or capture.metadata.get("role") != "page":
        return ""
    body = read_body(head, record.block).data
    if not body or format_of(record.url, head, body, None) != "html":
        return ""
    data = decode_html(body, head.get("content-type")).data
    if not (is_small(data) and (found := _FIRST_TITLE.search(data)) and found[1]):
        return ""
    title = parse_tree(data[: found.end()]).select_one("head > title")
    return collapse(title.text)[:MAX_TITLE] if title else ""
