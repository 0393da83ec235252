"""A cookies.txt, in the Netscape format that curl and browser extensions save."""

import re
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.inputs.files import opened
from archiver.inputs.text import read_document
from archiver.web.cookies import Cookie

MAX_CHARACTERS = 50_000_000

# Pasting turns tabs into spaces. An empty value may have lost its tab.
_LINE = re.compile(
    r"(?P<dot>\.?)(?P<domain>[^\s:]+|\[\S+\])(?::\d+)?\s+(?P<subdomains>true|false)\s+(?P<path>/[^\t]*?)\s+"
    r"(?P<secure>true|false)\s+(?:(?P<expires>-?\d{1,20})(?:\.\d+)?(?:\t| +)|(?<=\t\t))"
    r"(?P<name>[^\t]*(?=\t)|\S*)\s*(?P<value>.*)",
    re.IGNORECASE,
)


def read_cookies(path: Path, host: str) -> list[Cookie]:
    """Only those for `host`: a browser's file may hold the sessions of every site that its owner uses."""
    with opened(path) as file:
        text = read_document(file, path, MAX_CHARACTERS)
    cookies = []
    for number, line in enumerate(re.split("\r\n?|\n", text), 1):
        line = re.sub(" *\t *", "\t", line.strip()).removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        if not (found := _LINE.fullmatch(line)):
            raise ArchiverError(
                f"line {number} of {path} is not a cookie of seven fields with tabs between them: "
                "save the cookies in the Netscape format (cookies.txt)"
            )
        cookie = _cookie(found)
        is_below = not cookie["host_only"] and host.endswith("." + cookie["domain"])
        if cookie["name"] and (host == cookie["domain"] or is_below):
            cookies.append(cookie)
    if not cookies:
        raise ArchiverError(f"{path} has no cookie for {host}: log in there, and save the cookies again")
    return cookies


def _cookie(found: re.Match[str]) -> Cookie:
    return Cookie(
        name=found["name"].encode(errors="replace").decode("latin-1"),
        value=found["value"].encode(errors="replace").decode("latin-1"),
        domain=found["domain"].lower(),
        host_only=not found["dot"] and found["subdomains"].lower() == "false",
        path=found["path"],
        secure=found["secure"].lower() == "true",
        expires=max(int(found["expires"] or 0), 0) or None,
    )
