"""A rendered page's request as a lead, and what its answer means for the requests after it."""

import base64
import re
import time

from archiver.frontier import keys, reasons
from archiver.frontier.entry import EMBED, Entry
from archiver.frontier.host import Host
from archiver.policies.leads import embed_of
from archiver.web import link as kinds
from archiver.web.http.exchange import Exchange
from archiver.web.http.head import EVENT_STREAM
from archiver.web.http.variants import is_special, sent_fields
from archiver.web.rendering import PageRequest
from archiver.web.urls import host_of, normalize, origin_of
from archiver.web.urls.domains import domain_of
from archiver.web.urls.suffixes import suffix_of

MAX_EMPTY_BEACONS = 20  # in a row, at one address
MAX_EMPTY_POLLS = 3  # likewise; each keeps its host from other URLs
LONG_POLL = 10.0  # seconds
MAX_ADDRESSES = 100  # counted apart in a domain
TINY = 100  # bytes: a pixel, or "ok"
SMALLEST_FILE = 1_000_000

_DATA_FILES = frozenset({"json", "geojson", "xml", "yaml", "csv", "md", "txt"})
_CACHE_BUSTER = re.compile(r"(?:^|&)_=\d+")  # jQuery's, on requests for real data
_RANDOM = re.compile(r"(?<![\d.])0\.\d{9,}")
_CLOCK = re.compile(r"(?<!\d)(\d{10})(?:\d{3})?(?!\d)")
_IDENTIFIER = re.compile(r"\d{8,}|[0-9a-f]{8}-[0-9a-f]{4}-|(?=[a-z]*\d)[0-9a-z]{10,}")


def lead_for(page: Entry, request: PageRequest, identity: str, cookies: str) -> Entry:
    """`cookies` are those that the page's scripts have set."""
    host, fields = host_of(request.url), sent_fields(request)
    lead = embed_of(page, identity, request.kind)
    is_foreign = domain_of(host) != domain_of(page.host)
    is_beacon = _may_be_beacon(request, is_foreign)
    if is_beacon or request.method == "OPTIONS":  # like a guess, it is no loss if it fails
        lead.path = page.path_after("X")
    lead.set(
        keys.SCRIPTED,
        {
            "method": request.method,
            "headers": fields,
            "body": base64.b64encode(request.body).decode(),
            "cookies": cookies,
            "is_data": request.kind == kinds.RESOURCE,
            "is_beacon": is_beacon,
        },
    )
    referer = next((value for name, value in request.headers.items() if name.lower() == "referer"), "")
    if (referer := normalize(referer) or "") and origin_of(referer) != origin_of(page.url):  # a frame's
        lead.set(keys.REFERER, referer)
    return lead


def is_safe(entry: Entry) -> bool:
    """Whether sending it twice does no harm."""
    return entry.get(keys.SCRIPTED, {}).get("method") != "POST"


def is_plain(entry: Entry) -> bool:
    """Whether it asks for what a link to its URL would."""
    scripted = entry.get(keys.SCRIPTED)
    return not scripted or (scripted["method"] == "GET" and not is_special(scripted["headers"]))


def is_stream(entry: Entry, exchange: Exchange) -> bool:
    """Of a response that was still coming when its time was up. A file has a length, or comes faster."""
    if exchange.head.mime == EVENT_STREAM:
        return entry.role == EMBED
    is_slow = "content-length" not in exchange.head.fields and exchange.size < SMALLEST_FILE
    return is_slow and bool(entry.get(keys.SCRIPTED, {}).get("is_data")) and not entry.get(keys.IS_LONG)


def refusal(entry: Entry, host: Host) -> str:
    """The reason, if its address keeps giving nothing."""
    scripted, counts = entry.get(keys.SCRIPTED, {}), host.domain.counts
    if scripted.get("is_data") and counts.get(f"polls/{_address(entry)}", 0) >= MAX_EMPTY_POLLS:
        entry.path = entry.path[:-1] + "X"  # as with a guess, nothing is lost
        return f"{reasons.QUOTA}:polls"
    is_spent = scripted.get("is_beacon") and counts.get(_counter(entry, host), 0) >= MAX_EMPTY_BEACONS
    return f"{reasons.QUOTA}:beacons" if is_spent else ""


def settle(entry: Entry, exchange: Exchange, leads: list[Entry], host: Host) -> list[Entry]:
    """Learn from the answer, and give those of its leads that can be fetched without the page."""
    scripted, head = entry.get(keys.SCRIPTED, {}), exchange.head
    if scripted["is_beacon"] and scripted["method"] != "OPTIONS":
        _count_in_a_row(host, _counter(entry, host), _is_empty(entry, exchange))
    if scripted["is_data"] and scripted["method"] != "OPTIONS":
        is_idle = exchange.duration >= LONG_POLL and head.status < 300 and exchange.size - head.size <= TINY
        _count_in_a_row(host, f"polls/{_address(entry)}", is_idle)
    may_be_page = "html" in head.mime or not (is_plain(entry) or suffix_of(entry.url) in _DATA_FILES)
    if scripted["is_data"] and may_be_page and "#" not in entry.url:
        entry.set(keys.AS_DATA, True)
    if not 300 <= head.status < 400 or head.status == 304 or entry.get(keys.AGAIN):
        return leads
    # The browser follows the redirect, and knows what to send there.
    return leads if is_plain(entry) and not (scripted["cookies"] or scripted["is_beacon"]) else []


def _may_be_beacon(request: PageRequest, is_foreign: bool) -> bool:
    """Whether it has a part that differs on every visit."""
    query = _CACHE_BUSTER.sub("", request.url.partition("?")[2])
    text, now = (query + " " + request.body[:2000].decode("latin-1"))[:4000], time.time()
    if request.kind not in (kinds.IMAGE, kinds.RESOURCE):
        return False
    if _RANDOM.search(text) or any(abs(int(seconds) - now) < 3600 for seconds in _CLOCK.findall(text)):
        return True
    return is_foreign and bool(_IDENTIFIER.search(text))


def _is_empty(entry: Entry, exchange: Exchange) -> bool:
    """A site's own short answer, such as an empty list of comments, may be longer for the next page."""
    head = exchange.head
    size = exchange.size - head.size
    is_own_data = "json" in head.mime and domain_of(entry.host) == domain_of(host_of(entry.via))
    return head.status >= 400 or (size <= TINY and not is_own_data)


def _count_in_a_row(host: Host, name: str, is_one_more: bool) -> None:
    in_a_row = host.domain.counts.pop(name, 0)
    if is_one_more:
        host.domain.counts[name] = in_a_row + 1


def _address(entry: Entry) -> str:
    return entry.url.partition("#")[0].partition("?")[0].partition("//")[2][:100]


def _counter(entry: Entry, host: Host) -> str:
    name = f"beacons/{_address(entry)}"
    counts = host.domain.counts
    return name if name in counts or len(counts) < MAX_ADDRESSES else f"beacons/{host.name}"
