"""A cookie jar for one pay-level domain (RFC 6265). The jar is a plain list that can be stored as JSON."""

import re
from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime
from typing import NotRequired, TypedDict

from archiver.web.pages.choices import is_choice
from archiver.web.urls import host_of, target_of
from archiver.web.urls.domains import domain_of, is_public_suffix

MAX_COOKIE_BYTES = 4096  # name and value, as in browsers
MAX_ATTRIBUTE_BYTES = 1024
MAX_COOKIES = 100
MAX_JAR_BYTES = 32 * 1024
MAX_HEADER_BYTES = 7 * 1024  # common servers refuse a header line of 8 KiB
MAX_LIFETIME = 400 * 86_400

_UNSENDABLE = re.compile(r"[^\t\x20-\x7e\x80-\xff]")
_MAX_AGE = re.compile("-?[0-9]+")
_DATE_TOKEN = re.compile("[0-9A-Za-z:]+")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_PARTS = {
    "time": re.compile(r"\d\d?:\d\d?:\d\d?(?!\d)"),
    "day": re.compile(r"\d\d?(?!\d)"),
    "month": re.compile("|".join(_MONTHS)),
    "year": re.compile(r"\d{2,4}(?!\d)"),
}


class ChoiceSource(TypedDict):
    """Where a choice, such as a language, was made."""

    page: str  # the URL that set the cookie
    referer: str  # the page that links there
    seed: str  # if `page` is a seed, or where one redirects
    is_switch: bool  # its address names a choice, so all that it sets is a choice, a session too


class Cookie(TypedDict):
    name: str
    value: str  # read as Latin-1, like the header it came from
    domain: str
    host_only: bool
    path: str
    secure: bool
    expires: float | None  # None: as long as the jar
    source: NotRequired[ChoiceSource]  # of a choice, which is not sent to every page
    is_ours: NotRequired[bool]  # a spider gave it, or got it for a key, so it may be a secret


def remember_cookies(
    jar: list[Cookie],
    url: str,
    set_cookie_values: list[str],
    now: float,
    source: ChoiceSource | None = None,
    is_ours: bool = False,
) -> bool:
    """Apply a response's Set-Cookie fields to `jar`. True if a cookie was added, changed or withdrawn.

    A new expiry date alone is no change, since many sites renew theirs with every response.
    Without a `source`, no cookie counts as a choice.
    """
    if not set_cookie_values:
        return False
    cookies = {_identity(cookie): cookie for cookie in jar if _is_live(cookie, now)}
    before = _contents(cookies.values())
    for value in set_cookie_values[:MAX_COOKIES]:
        if cookie := _parse(value, url, now):
            is_live = _is_live(cookie, now)
            if source and (source["is_switch"] or (is_live and is_choice(cookie["name"], cookie["value"]))):
                cookie["source"] = source
            if is_ours:
                cookie["is_ours"] = True
            _put(cookies, cookie)
    live = (cookie for cookie in cookies.values() if _is_live(cookie, now))
    jar[:] = sorted(live, key=_precedence, reverse=True)[-MAX_COOKIES:]
    size = sum(map(_size, jar))
    while size > MAX_JAR_BYTES:
        size -= _size(jar.pop(0))
    return _contents(jar) != before


def release_choices(jar: list[Cookie], pages: Collection[str]) -> bool:
    """Make ordinary cookies of the choices that these pages set. True if there were any."""
    cookies = {_identity(cookie): cookie for cookie in jar}
    released = [cookie for cookie in jar if "source" in cookie and cookie["source"]["page"] in pages]
    for cookie in released:
        del cookie["source"]
        _put(cookies, cookie)
    jar[:] = cookies.values()
    return bool(released)


def cookie_header(
    jar: list[Cookie], url: str, now: float, applies: Callable[[ChoiceSource], bool] = lambda source: False
) -> str:
    """The value of the Cookie field for a request to `url`, or "". `applies` picks the choices."""
    if not jar:
        return ""
    host, path, secure = host_of(url), _path_of(url), url.startswith("https:")
    cookies = {
        _identity(cookie)[:3]: cookie
        for cookie in sorted(jar, key=_precedence)
        if (host == cookie["domain"] or (not cookie["host_only"] and host.endswith("." + cookie["domain"])))
        and (path == cookie["path"] or path.startswith(cookie["path"].removesuffix("/") + "/"))
        and (secure or not cookie["secure"])
        and _is_live(cookie, now)
        and ("source" not in cookie or applies(cookie["source"]))
    }
    pairs, room = [], MAX_HEADER_BYTES
    for cookie in sorted(cookies.values(), key=lambda cookie: -len(cookie["path"])):
        pair = f"{cookie['name']}={cookie['value']}"
        if len(pair) <= room:
            pairs.append(pair)
            room -= len(pair) + len("; ")
    return "; ".join(pairs)


def _parse(text: str, url: str, now: float) -> Cookie | None:
    pair, *attributes = text.split(";")
    name, equals, value = (part.strip(" \t") for part in pair.partition("="))
    if not (name and equals) or len(name) + len(value) > MAX_COOKIE_BYTES or _UNSENDABLE.search(text):
        return None
    host = host_of(url)
    domain, secure, expires, max_age = "", False, None, None
    path = default_path = _path_of(url).rpartition("/")[0] or "/"
    for attribute in attributes:
        key, _, setting = (part.strip(" \t") for part in attribute.partition("="))
        match key.lower() if len(setting) <= MAX_ATTRIBUTE_BYTES else "":
            case "domain" if setting:
                domain = setting.removeprefix(".").lower()
            case "path":
                path = setting if setting.startswith("/") else default_path
            case "secure":
                secure = True
            case "max-age" if _MAX_AGE.fullmatch(setting):
                max_age = max(0, min(int(setting), MAX_LIFETIME))
            case "expires" if (date := _parse_date(setting)) is not None:
                expires = min(date, now + MAX_LIFETIME)
    if domain == host and is_public_suffix(host):
        domain = ""
    if domain and domain != host and not _may_share(host, domain):
        return None
    return Cookie(
        name=name,
        value=value,
        domain=domain or host,
        host_only=not domain,
        path=path,
        secure=secure,
        expires=expires if max_age is None else now + max_age,
    )


def _may_share(host: str, parent: str) -> bool:
    """Whether `parent` lies above `host` within its pay-level domain; never so for an address."""
    return host.endswith("." + parent) and domain_of(parent) == domain_of(host)


def _parse_date(text: str) -> float | None:
    """RFC 6265 section 5.1.1: each token is the first missing part of a date that it can be."""
    parts: dict[str, str] = {}
    for token in _DATE_TOKEN.findall(text.lower()):
        for part, pattern in _DATE_PARTS.items():
            if part not in parts and (found := pattern.match(token)):
                parts[part] = found[0]
                break
    if len(parts) < len(_DATE_PARTS):
        return None
    year, month, day = int(parts["year"]), _MONTHS.index(parts["month"]) + 1, int(parts["day"])
    if year < 100:
        year += 1900 if year >= 70 else 2000
    hour, minute, second = map(int, parts["time"].split(":"))
    try:
        return (
            datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp() if year > 1600 else None
        )
    except ValueError:
        return None


def _path_of(url: str) -> str:
    return target_of(url).partition("?")[0]


def _identity(cookie: Cookie) -> tuple[str, ...]:
    """A choice lies beside the ordinary cookie of its name, and beside those of other seeds."""
    place = cookie["name"], cookie["domain"], cookie["path"]
    return (*place, cookie["source"]["seed"]) if "source" in cookie else place


def _put(cookies: dict[tuple[str, ...], Cookie], cookie: Cookie) -> None:
    """An ordinary cookie replaces the choices of its name too."""
    identity = _identity(cookie)
    for choice in [other for other in cookies if other[:-1] == identity]:
        del cookies[choice]
    cookies[identity] = cookie


def _precedence(cookie: Cookie) -> int:
    """A link's choice overrides a seed's, and that an ordinary cookie. A full jar drops them in turn."""
    return 0 if "source" not in cookie else 1 if cookie["source"]["seed"] else 2


def _contents(jar: Iterable[Cookie]) -> set[tuple[object, ...]]:
    return {(*_identity(cookie), cookie["value"], cookie["host_only"], cookie["secure"]) for cookie in jar}


def _is_live(cookie: Cookie, now: float) -> bool:
    return cookie["expires"] is None or cookie["expires"] > now


def _size(cookie: Cookie) -> int:
    pages = len(cookie["source"]["page"] + cookie["source"]["referer"]) if "source" in cookie else 0
    return len(cookie["value"]) + sum(map(len, _identity(cookie))) + pages
