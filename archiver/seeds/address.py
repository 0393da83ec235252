"""A web address as someone types or pastes it."""

import re
from collections.abc import Callable, Iterable

from archiver.seeds.garbled import GARBLED, is_garbled
from archiver.web.urls import host_of, normalize

LONGEST_ADDRESS = 8192
BLANK = "***"  # in place of a password
PASSWORD = r"(?:password|passwd|wachtwoord|paswoord|passwort)"

# Endings that make "report.pdf" a file rather than a host. Only mov and zip are also top-level domains.
FILE_ENDING = re.compile(
    r"\.(?:7z|aspx?|avi|bmp|cgi|css|csv|docx?|epub|exe|flac|gif|gz|html?|ics|iso|jpe?g|js|json|jsp|mkv|mov"
    r"|mp[34]|mpe?g|od[pst]|ogg|pdf|php|png|pptx?|rar|rss|rtf|svg|tar|tiff?|txt|wav|web[mp]|xlsx?|xml|zip)$",
    re.IGNORECASE,
)

_HAS_PASSWORD = "a URL with a password, which the archive would show; write the public address"
_QUOTES = "\"'“”„‘’«»`<>"
_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|\[[0-9a-f:.]+\]")
_NAME = re.compile(r".+\.(?:[a-z]{2,}|xn--.+)|localhost")
_IP_ADDRESS = re.compile(r"(?:\d{1,3}(?:\.\d{1,3}){3}|\[.+\])(?::\d+)?")
_SCHEME = re.compile(r"([a-z][a-z0-9+-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_PASSWORD_PARAMETER = re.compile(rf"[?&]\w{{0,32}}{PASSWORD}=([^&#\s]+)", re.IGNORECASE)
_MAY_DIVIDE = re.compile(r"[\s,;|]")
_BETWEEN_ADDRESSES = re.compile(r"[,;|]?\s[\s,;|]*")
_NEXT_ADDRESS = re.compile(r"[ ,;|](?=https?://|www\.)")
_AUTHORITY = re.compile(r"[/\\]*([^/\\?#]*)")
# Nearly every line of a registry's list. It needs no URL parser, which is left the punycode.
_SIMPLE_HOST = re.compile(r"(?!.*xn--)(?:(?!-)[a-z0-9-]{1,63}(?<!-)\.){1,3}[a-z]{2,24}")
# No registry gives out such a name, though blog hosts have such subdomains.
_LOOSE_HYPHEN = re.compile(r"(?:(?:^|\.)-[^.]*|-)(?:\.[^.]+)?\.?$")


def parse_address(text: str) -> tuple[str, bool]:
    """The normalised URL, and whether it came without a scheme. ValueError says why there is none."""
    if is_plain_name(text):
        return f"https://{text}/", True
    if len(text) <= LONGEST_ADDRESS and is_garbled(text):
        raise ValueError(GARBLED)
    url, bare = address_as_written(text)
    if slip := slip_in(text, url, bare):
        raise ValueError(slip)
    return url, bare


def is_plain_name(text: str) -> bool:
    return bool(_SIMPLE_HOST.fullmatch(text)) and not FILE_ENDING.search(text, len(text) - 5)


def runs_of_names(suffixes: Iterable[str]) -> re.Pattern[str]:
    """Matches successive lines that each hold a plain name under one of these suffixes."""
    ends = "|".join(f"(?<={re.escape(end)})" for end in suffixes if not FILE_ENDING.search(end)) or "(?!)"
    return re.compile(rf"^((?:{_SIMPLE_HOST.pattern}(?:{ends})\n)+)", re.MULTILINE)


def slip_in(text: str, url: str, bare: bool) -> str | None:
    """Why an address that could be fetched is still not what a curator means."""
    if _PASSWORD_PARAMETER.search(text):
        return _HAS_PASSWORD
    if _LOOSE_HYPHEN.search(host := host_of(url)) or (bare and host.startswith("-www.")):
        return "a domain name does not start or end with a hyphen; remove it"
    return None


def address_as_written(text: str) -> tuple[str, bool]:
    """As `parse_address`, but a slip passes: for an address that a crawl already has."""
    text = unquoted(text)
    if not text:
        raise ValueError("no URL")
    if len(text) > LONGEST_ADDRESS:
        raise ValueError(f"longer than {LONGEST_ADDRESS} characters")
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() not in ("http", "https"):
        raise ValueError("not an http or https URL")
    rest = text[scheme.end() :] if scheme else text
    authority = _AUTHORITY.findall(rest)[0]
    if "@" in authority:
        raise ValueError("an e-mail address, or a URL with a user name; write the site's public address")
    if BLANK in _PASSWORD_PARAMETER.findall(rest):
        raise ValueError(_HAS_PASSWORD)
    if not scheme and rest.startswith("/") and not rest.startswith("//"):
        raise ValueError("a path without a host; write the whole URL")

    plain_http = not scheme and authority.endswith(":80")
    url = normalize(text if scheme else f"{'http' if plain_http else 'https'}://{rest}")
    if url is None or not _HOST.fullmatch(host := host_of(url)) or host in ("http", "https"):
        raise ValueError("not a valid URL" if scheme else "not a URL or host name")
    if not scheme:
        name = host.removesuffix(".")  # as in a zone file
        if not (_NAME.fullmatch(name) or _IP_ADDRESS.fullmatch(authority)):
            raise ValueError("not a URL or host name")
        if FILE_ENDING.search(name):
            raise ValueError("looks like a file name; if it is a host, put https:// before it")
        url = url.replace(host, name, 1)
    if not _is_one_address(rest):
        raise ValueError("more than a URL; write one on a line, a space in it as %20, and a remark after #")
    return url, not scheme and not plain_http


def is_address(text: str, parse: Callable[[str], object] = parse_address) -> bool:
    try:
        parse(text)
    except ValueError:
        return False
    return True


def split_addresses(cell: str) -> list[str]:
    """The addresses in a cell that holds several and nothing else, or else the cell."""
    if not _MAY_DIVIDE.search(cell) or is_address(cell):
        return [cell]
    parts: list[str] = []
    for word in _BETWEEN_ADDRESSES.split(unquoted(cell).rstrip(",;")):
        marks = _NEXT_ADDRESS if "/" in word else _MAY_DIVIDE
        parts += [word] if is_address(word) else marks.split(word)
    # "Nu.nl" beside a URL is the site's name.
    are_addresses = all(is_address(part) and ("/" in part or part.islower()) for part in parts)
    return parts if are_addresses else [cell]


def unquoted(text: str) -> str:
    """Without the quotes or angle brackets around it, paired or not."""
    if text.endswith("'") and text.count("'") % 2 == 0 and text[0] not in _QUOTES:
        return text  # as in ?q='word'
    return text.strip(_QUOTES + " ")


def _is_one_address(text: str) -> bool:
    """A space is believed only inside a file's path, as in "/annual report.pdf"."""
    if "\n" in text or "\t" in text or _NEXT_ADDRESS.search(text.partition("?")[0]):
        return False
    return " " not in text or ("/ " not in text and "//" not in text[2:] and bool(FILE_ENDING.search(text)))
