"""The HTTP server from which pywb gets its index lines and its records."""

import re
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, islice
from urllib.parse import parse_qsl, quote

from warcio.timeutils import timestamp_to_iso_date

from archiver.curation.replay.captures import Captures, Match
from archiver.curation.replay.index import IndexLine
from archiver.curation.replay.keys import key_from_pywb
from archiver.curation.replay.records import RECORD_END, UNREADABLE, head_bytes, plain_response, record_header
from archiver.web.urls.surt import surt

HOST = "127.0.0.1"
MAX_LISTED = 100_000  # pywb's own limit
MAX_GUESSED = 2_000  # lines among which pywb may look for a URL like one that was not captured

# pywb fills this in. It filters and sorts the lines itself, so a query that does either needs them all.
_SIFTING = "".join(f"{{{name}!s:.1}}" for name in ("closest", "filter", "from", "to", "collapseTime", "sort"))
_QUERY = (
    "url={url}&mode={mode}&closest={closest}&fuzzy={is_fuzzy}&most={limit}&sifts={reverse!s:.1}" + _SIFTING
)
# Comes last, as it is not escaped. Only this tells what was posted.
_KEY = "&key="
_AFTER_KEY = re.compile(r"(?:&limit=[0-9]+)?&matchType=\w+$")
# The one header of a request that pywb hands on to the part of it that asks us.
TICKET_HEADER = "X-Pywb-ACL-User"
_TICKET = "{_input_req.env[HTTP_X_PYWB_ACL_USER]}"
_CACHING = ("cache-control", "expires", "etag", "last-modified")


@contextmanager
def serving(captures: Captures) -> Iterator[dict[str, object]]:
    """Gives what pywb's configuration of the collection needs."""
    threading.Thread(target=captures.merge_indexes, daemon=True).start()
    with serving_tickets({"": captures}, "") as source:
        yield source


@contextmanager
def serving_tickets(tickets: Mapping[str, Captures], ticket: str = _TICKET) -> Iterator[dict[str, object]]:
    """Each request to pywb gets the captures that its `TICKET_HEADER` names, and none without one."""
    with _Server(tickets) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        address = f"http://{HOST}:{server.server_port}{server.folder}"
        index = f"{address}cdx?ticket={ticket}&{_QUERY}{_KEY}{{key}}"
        try:
            yield {
                "index": {"type": "cdx", "api_url": index, "replay_url": ""},
                "archive_paths": f"{address}record/",
            }
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, tickets: Mapping[str, Captures]) -> None:
        super().__init__((HOST, 0), _Handler)
        self.tickets = tickets
        self.folder = f"/{secrets.token_hex(16)}/"  # so that no one goes around pywb's own rules


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        query, _, key = query.partition(_KEY)
        rest = found[0] if (found := _AFTER_KEY.search(key)) else ""
        asked, body = dict(parse_qsl(query + rest)), None
        captures = self.server.tickets.get(asked.get("ticket", "")) if "url" in asked else None
        if captures and path == self.server.folder + "cdx":
            body = _lines(captures, asked, key_from_pywb(asked["url"], key.removesuffix(rest)))
        elif captures and path == self.server.folder + "record/":
            answer = captures.answer(asked["url"], asked.get("time", ""), asked.get("of", ""))
            body = _record(answer) if answer else None
        with suppress(*UNREADABLE):  # pywb hung up, or a large record is damaged further on
            self.send_response(404 if body is None else 200)
            self.end_headers()
            for data in body or ():
                self.wfile.write(data)

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is the curator's."""


def _lines(captures: Captures, asked: Mapping[str, str], key: str) -> Iterator[bytes]:
    url, match = asked["url"], asked.get("matchType", "exact")
    is_replay = asked.get("mode") == "resource"
    if is_replay and match == "exact":
        # Only one, since pywb would choose among several by time alone.
        time = asked.get("closest", "")
        if answer := captures.answer(url, time, key) or captures.answer_alike(time, key):
            yield _replay_line(asked.get("ticket", ""), answer.capture)
        return
    found: Iterator[IndexLine] = chain(*(captures.between(*keys) for keys in _key_ranges(url, match)))
    if "fuzzy" in asked:
        found = islice(found, MAX_GUESSED)
    elif "sifts" not in asked:
        found = islice(found, int(asked.get("most", MAX_LISTED)))
    lines = map(partial(_replay_line, asked.get("ticket", "")) if is_replay else IndexLine.line, found)
    while batch := b"".join(islice(lines, 200)):
        yield batch


def _key_ranges(url: str, match: str) -> list[tuple[str, str]]:
    key = surt(url if "://" in url.partition("?")[0] else f"http://{url}")
    site = key.partition(")")[0]
    mark = url[-1] if url.endswith(("/", "?")) and not key.endswith(url[-1]) else ""  # which a key drops
    starts = {"prefix": [key + mark], "host": [site + ")"], "domain": [site + end for end in "),:"]}
    return [(start, start + "\x7f") for start in starts.get(match, [key + " "])]


def _replay_line(ticket: str, capture: IndexLine) -> bytes:
    """Sends pywb to us for the record, which is never a revisit."""
    name = f"?time={capture.timestamp}&url={quote(capture.url, safe='')}&of={quote(capture.key, safe='')}"
    name += f"&ticket={ticket}"
    mime = "unk" if capture.is_revisit else capture.fields.get("mime", "unk")
    fields = {"url": capture.url, "mime": mime, "status": capture.status, "digest": capture.digest}
    return capture._replace(fields=fields).line(filename=name, offset="0")


def _record(answer: Match) -> Iterator[bytes]:
    head, size, body = plain_response(answer.head, answer.content)
    # What a browser has kept, it would go on showing after a takedown.
    fields = {
        f"x-archive-orig-{name}" if name in _CACHING else name: head.fields[name] for name in head.fields
    }
    start = head_bytes(replace(head, fields=fields | {"cache-control": ["no-store"]}))
    date = timestamp_to_iso_date(answer.capture.timestamp)
    header = record_header("response", answer.capture.url, date, len(start) + size)
    return chain([header + start], body, [RECORD_END])
