"""A spider's own request as the frontier stores it: as JSON, since pickle is unsafe to read back."""

import base64
import json
from typing import Any

from scrapy import Request, Spider
from scrapy.utils.python import to_unicode
from scrapy.utils.request import fingerprint, request_from_dict

from archiver.web.http.credentials import is_secret
from archiver.web.urls import host_of, origin_of

Saved = dict[str, Any]

NO_CALL: Saved = {"callback": None, "errback": None, "cb_kwargs": {}, "meta": {}}
_OF_BODY = ("Content-Type", "Content-Length", "Content-Encoding", "Content-Language", "Content-Location")


def message_of(request: Request) -> Saved:
    """What goes to the server, which can always be stored."""
    return {
        "method": request.method,
        "headers": dict(request.headers.to_unicode_dict()),
        "body": base64.b64encode(request.body).decode(),
        "cookies": _cookies_of(request),
        "encoding": request.encoding,
        "priority": request.priority,
        "dont_filter": request.dont_filter,
        "flags": [str(flag) for flag in request.flags],
    }


def call_of(request: Request, spider: Spider) -> Saved:
    """What the spider gets back. Raises TypeError or ValueError unless it is methods and plain data."""
    fields = request.to_dict(spider=spider) | {"meta": own_meta(request)}
    call: Saved = json.loads(json.dumps({name: fields[name] for name in NO_CALL}))
    return call


def own_meta(request: Request) -> dict[str, Any]:
    return {key: value for key, value in request.meta.items() if not str(key).startswith("archiver_")}


def restore(saved: Saved, url: str, spider: Spider) -> Request:
    body = base64.b64decode(saved["body"])
    return request_from_dict({**saved, "url": url.partition("#")[0], "body": body}, spider=spider)


def frontier_url(url: str, saved: Saved) -> str:
    """Requests for one URL that differ in method or body are different entries."""
    if saved["method"] == "GET" and not saved["body"]:
        return url
    request = Request(url, method=saved["method"], body=base64.b64decode(saved["body"]))
    return f"{url}#{fingerprint(request).hex()}"


def redirected(saved: Saved, source: str, target: str, status: int) -> Saved:
    """The request that follows a redirect, by the rules of Scrapy and of browsers."""
    method, dropped = saved["method"], ["Referer"]
    saved = {**saved, "cookies": [], "redirects": [*saved.get("redirects", ()), (source, status)]}
    if not (status in (307, 308) or method in ("GET", "HEAD") or (status in (301, 302) and method != "POST")):
        saved |= {"method": "GET", "body": ""}
        dropped += _OF_BODY
    if origin_of(source) != origin_of(target):
        is_upgrade = host_of(source) == host_of(target) and target.startswith("https:")
        dropped += ["Authorization"] if is_upgrade else map(str.title, filter(is_secret, saved["headers"]))
    saved["headers"] = {
        name: value for name, value in saved["headers"].items() if name.title() not in dropped
    }
    return saved


def _cookies_of(request: Request) -> list[dict[str, Any]]:
    cookies: Any = request.cookies
    if isinstance(cookies, dict):
        cookies = [{"name": name, "value": value} for name, value in cookies.items()]
    return [
        {
            key: bool(value) if key == "secure" else _text(value)
            for key, value in cookie.items()
            if value is not None
        }
        for cookie in cookies
    ]


def _text(value: object) -> str:
    return to_unicode(value, errors="replace") if isinstance(value, bytes) else str(value)
