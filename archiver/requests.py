"""Between the frontier's entries and Scrapy's requests."""

import base64
import json
from typing import Any

from scrapy import Request, Spider
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.request import fingerprint, request_from_dict

from archiver.errors import ArchiverError
from archiver.frontier import reasons
from archiver.frontier.entry import PAGE, Entry
from archiver.web.urls import host_of, normalize

# Keys of Request.meta
ENTRY = "archiver_entry"
EXCHANGE = "archiver_exchange"
CAPTURE = "archiver_capture"
BODY_NOTES = "archiver_body_notes"
UNCHANGED = "archiver_unchanged"
ROBOTS_FOUND = "archiver_robots"
ASK_AGAIN = "archiver_ask_again"  # the answer is not kept, since another request may get a better one
IS_CONTROL = "archiver_is_control"  # the entry's turn is used to see whether its host has banned us
PARENT = "archiver_parent"  # on a spider's own request: the entry of the page that yielded it


class Returned(IgnoreRequest):
    """Ends a request whose entry has gone back to the frontier."""


def build_request(entry: Entry, spider: Spider, is_archival: bool) -> Request:
    meta = {ENTRY: entry, "verbatim_url": True}
    if control := entry.extra and entry.extra.pop("control", None):
        return Request(control, _nothing, meta={**meta, IS_CONTROL: True})
    saved = entry.get("request")
    if not saved:
        is_parsed = is_archival and entry.role == PAGE and not entry.get("recheck")
        headers = {"Range": entry.get("range")} if entry.get("range") else None
        return Request(entry.url, None if is_parsed else _nothing, headers=headers, meta=meta)
    fields = {**saved, "url": entry.url.partition("#")[0], "meta": {**saved["meta"], **meta}}
    if entry.path.endswith("R"):  # as a browser does, and without credentials meant for another host
        fields |= {"method": "GET", "body": "", "headers": {}}
    fields["body"] = base64.b64decode(fields["body"])
    return request_from_dict(fields, spider=spider)


def lead_from(request: Request, spider: Spider) -> Entry:
    """A spider's own request as an entry. It is stored as JSON, since pickle is unsafe to read back."""
    url = normalize(request.url)
    if url is None:
        raise ArchiverError(f"{request} is not an http or https URL")
    host, parent = host_of(url), request.meta.get(PARENT)
    if request.method != "GET":
        url += f"#{fingerprint(request).hex()}"
    try:
        saved = _as_json(request, spider)
    except (TypeError, ValueError) as error:
        raise ArchiverError(f"{request} cannot be stored in the frontier: {error}") from error
    lead = Entry(url, host, seed=url, score=request.priority, extra={"request": saved})
    if parent:
        if not (request.dont_filter or _is_allowed(url, spider)):
            lead.reason = f"{reasons.DROPPED}:allowed_domains"
        lead.path, lead.via, lead.seed = parent.path_after("L"), parent.url, parent.seed
        lead.depth, lead.backlinks = parent.depth + 1, 1
        if request.dont_filter:
            lead.extra = {"request": saved, "again": True}
    return lead


def _is_allowed(url: str, spider: Spider) -> bool:
    domains = getattr(spider, "allowed_domains", None)
    return not domains or f".{host_of(url)}".endswith(tuple(f".{domain}" for domain in domains))


def _as_json(request: Request, spider: Spider) -> Any:
    fields = request.to_dict(spider=spider)
    saved = {name: fields[name] for name in ("method", "callback", "cb_kwargs", "priority")}
    saved["meta"] = {key: value for key, value in request.meta.items() if not key.startswith("archiver_")}
    saved["headers"] = dict(request.headers.to_unicode_dict())
    saved["body"] = base64.b64encode(request.body).decode()
    return json.loads(json.dumps(saved))


def _nothing(response: Response) -> None:
    """The callback for what a spider did not ask for: embeds, sitemaps and robots.txt."""
