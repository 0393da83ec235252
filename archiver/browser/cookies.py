"""The crawl's cookies into a browser context, and those that scripts set out of it."""

import time
from collections.abc import Sequence
from email.utils import formatdate

from archiver.browser.protocol import Json
from archiver.web.cookies import Cookie, remember_cookies


def for_browser(url: str, field: str) -> list[Json]:
    """The cookie that `url` sets with this Set-Cookie field, if it is valid."""
    jar: list[Cookie] = []
    remember_cookies(jar, url, [field], time.time())
    is_hidden = "httponly" in (part.strip().lower() for part in field.split(";"))
    return [_described(cookie) | {"httpOnly": is_hidden} for cookie in jar]


def _described(cookie: Cookie) -> Json:
    given: Json = {key: cookie[key] for key in ("name", "value", "path", "secure")}
    if cookie["host_only"]:
        given["url"] = _url(cookie["domain"], "/", cookie["secure"])
    else:
        given["domain"] = "." + cookie["domain"]
    if cookie["expires"] is not None:
        given["expires"] = cookie["expires"]
    return given


def set_by_scripts(
    before: Sequence[Json], after: Sequence[Json], from_servers: Sequence[str]
) -> list[tuple[str, str]]:
    """For each, a URL and the Set-Cookie field with which that URL could have set it."""
    known = {(cookie["name"], cookie["value"]) for cookie in before}
    for field in from_servers:
        name, _, value = field.partition(";")[0].partition("=")
        known.add((name.strip(), value.strip()))
    return [
        (_url(cookie["domain"].lstrip("."), cookie["path"], cookie["secure"]), _field(cookie))
        for cookie in after
        if (cookie["name"], cookie["value"]) not in known and not cookie["httpOnly"]
    ]


def _url(host: str, path: str, is_secure: bool) -> str:
    return f"{'https' if is_secure else 'http'}://{host}{path}"


def _field(cookie: Json) -> str:
    parts = [f"{cookie['name']}={cookie['value']}".encode().decode("latin-1"), f"Path={cookie['path']}"]
    if cookie["domain"].startswith("."):
        parts.append(f"Domain={cookie['domain'][1:]}")
    if not cookie["session"]:
        parts.append(f"Expires={formatdate(cookie['expires'], usegmt=True)}")
    return "; ".join(parts + ["Secure"] * cookie["secure"])
