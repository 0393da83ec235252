"""The file of `-a logins=FILE`. No message quotes a value, since a password may be in the wrong place."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from archiver.errors import ArchiverError, did_you_mean
from archiver.inputs.toml import read_toml
from archiver.logins.cookie_file import read_cookies
from archiver.web.cookies import Cookie
from archiver.web.urls import host_of, normalize, origin_of, resolve, target_of

KEYS = ("site", "form", "username", "password", "cookies")


@dataclass(frozen=True)
class Login:
    site: str  # a URL that ends in "/"
    form: str = ""
    username: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    cookies: tuple[Cookie, ...] = field(default=(), repr=False)

    def is_at_site(self, url: str) -> bool:
        """The same host and port, and no less secure."""
        origin = origin_of(self.site)
        return origin_of(url) in (origin, origin.replace("http:", "https:", 1))

    def covers(self, url: str) -> bool:
        path = target_of(url).partition("?")[0] + "/"
        return self.is_at_site(url) and path.startswith(target_of(self.site))


def read_logins(paths: Iterable[Path]) -> list[Login]:
    """Where two files name a site, the first counts."""
    logins: dict[str, Login] = {}
    for path in paths:
        logins = _read(path) | logins
    return list(logins.values())


def _read(path: Path) -> dict[str, Login]:
    document = read_toml(path, is_secret=True)
    tables = document.pop("login", None)
    tables = [tables] if isinstance(tables, dict) else tables
    if document or not (tables and isinstance(tables, list) and all(isinstance(t, dict) for t in tables)):
        raise ArchiverError(f"{path}: begin each login with the line [[login]], and put its keys below that")
    logins: dict[str, Login] = {}
    for number, table in enumerate(tables, 1):
        try:
            login = _login(table, path.parent)
            if logins.setdefault(login.site, login) is not login:
                raise ArchiverError("an earlier login has the same site")
        except ArchiverError as error:
            raise ArchiverError(f"{path}, login {number}: {error}") from None
    return logins


def _login(table: dict[str, Any], folder: Path) -> Login:
    for key, value in table.items():
        if key not in KEYS:
            raise ArchiverError(f"it has an unknown key{did_you_mean(key.lower(), KEYS)}")
        if not isinstance(value, str):
            raise ArchiverError(f"put the {key} between quotes")
        if not value:
            raise ArchiverError(f"the {key} is empty")
        if re.search(r"[\x00-\x1f]", value):
            raise ArchiverError(f"the {key} holds a control character: if it has a \\, use single quotes")
    needs_password = table.keys() & {"username", "password", "form"} or "cookies" not in table
    for key in ("site", "username", "password") if needs_password else ("site",):
        if key not in table:
            raise ArchiverError(f"it has no {key}")
    site = _address("site", table["site"])
    form = _address("form", table["form"], site) if "form" in table else ""
    site = _folder_of(site)
    if form and not Login(site).is_at_site(form):
        raise ArchiverError(
            "the form must have the site's host and port, and https if the site has, since a password goes "
            "nowhere else. For a login elsewhere, use cookies from your browser"
        )
    path = folder / Path(table["cookies"]).expanduser() if "cookies" in table else None
    cookies = tuple(read_cookies(path, host_of(site))) if path else ()
    return Login(site, form, table.get("username", ""), table.get("password", ""), cookies)


def _address(key: str, text: str, site: str | None = None) -> str:
    text = text.strip()
    if re.match(r"(?:\w+://)?[^/]*@", text):
        raise ArchiverError(f"give the username and password their own lines, outside the {key}'s address")
    if "://" not in text.partition("?")[0] and not text.startswith("/"):
        text = f"https://{text}"
    if not (url := resolve(text, site) if site else normalize(text)):
        raise ArchiverError(f"the {key} is not an address like https://example.org/")
    return url


def _folder_of(url: str) -> str:
    """/members is taken for a folder, and /members/index.html for a page in one."""
    folder, _, name = url.partition("?")[0].rpartition("/")
    return f"{folder}/{name}/" if name and "." not in name else f"{folder}/"
