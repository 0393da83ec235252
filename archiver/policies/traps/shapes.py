"""What a URL alone can tell."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from archiver.web.urls import target_of

MAX_URL_LENGTH = 2083
MAX_REPEATS = 3  # of one folder name, or one query argument, in a URL
MAX_SHAPE_LENGTH = 120
MAX_DIGITS = 20

_SESSION_ID = re.compile(
    r"""[;?&](?: (?:j|php|asp|aspx|user|v)?sess(?:ion)?[_-]?id\w{0,8} | oscsid | zenid )
        = [\w.%!:+=,-]{16,}+
      | [;?&] session = (?=[a-z]*+\d) [a-z\d]{16,}+ (?![^&;])
      | [;?&] s(?:id)? = [0-9a-f]{32} (?![^&;])
      | [;?&] cfid=\d++&cftoken=[\w-]++
      | / \( (?:[a-z]\([\w-]{24,}+\))++ \) (?=/)""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER = re.compile(r"\d+")
_SEPARATOR = re.compile(r"(?:[/?&,;+|]|%2[0BC]|%7C)+")
_KEYWORD = re.compile(r"[a-z]{1,20}(?:[_.][a-z]{1,12})?")
_COUNTED = re.compile(r"[a-z]*[\d_.,-]+[a-z]{0,5}")
_NAMESPACE = re.compile(r"[A-Za-z_]{1,20}:")
_SUFFIX = re.compile(r"\.[a-z]{2,5}$")
_TOKEN = re.compile(r"\d{9}|(?=[a-z]{0,15}\d)[a-z\d]{16}", re.IGNORECASE)
_CACHE_BUSTER = re.compile(
    r"[?&](?:(?:_|t|ts|time|timestamp|v|r|rnd|rand|random|cb|nocache)=)?(?:\d{9,}+|0\.\d++)(?![^&])"
)


class Shape(NamedTuple):
    """What the URLs of one kind of page share: /wiki/*?action=edit, or /agenda/N/N."""

    name: str
    family: str  # wider, for shapes that are too rare to learn from: ?action, or /agenda/N/*


def fault_of(url: str) -> str:
    if len(url) > MAX_URL_LENGTH:
        return "long-url"
    if url.count("/") > 2 + MAX_REPEATS or url.count("&") >= MAX_REPEATS:
        path, _, query = target_of(url).partition("?")
        # Numbers repeat in dates and map tiles, and "-" between the steps of an image resizer.
        parts = [part for part in path.split("/") if not part.isdigit() and part != "-"]
        parts += query.replace("amp;", "").split("&")
        if max(Counter(filter(None, parts)).values(), default=0) > MAX_REPEATS:
            return "repeating-path"
    return ""


def without_session(url: str) -> str | None:
    """The URL less its session id; None if it has none."""
    bare, count = _SESSION_ID.subn("", url)
    return bare if count else None


def shape_of(url: str) -> Shape:
    path, _, query = target_of(url).partition("?")
    path, _, parameters = path.partition(";")
    steps = list(map(_general, path.split("/")))
    if not (parameters + query).strip("&;"):
        last = len(steps) - 1 - (len(steps) > 2 and not steps[-1])
        family = "/".join([*steps[:last], "*", *steps[last + 1 :]])
        return Shape("/".join(steps)[:MAX_SHAPE_LENGTH], family[:MAX_SHAPE_LENGTH])
    pairs = (argument.partition("=") for argument in re.split("[&;]", f"{parameters};{query}") if argument)
    # Words are kept, as in action=edit: they tend to say what kind of page it is.
    arguments: dict[str, str] = {}
    for name, _, value in pairs:
        name = _general(name)
        arguments[name] = "*,*" if name in arguments else value if _KEYWORD.fullmatch(value) else "*"
    names = sorted(arguments)
    name = "/".join(steps) + "?" + "&".join(f"{name}={arguments[name]}" for name in names)
    return Shape(name[:MAX_SHAPE_LENGTH], f"?{'&'.join(names)}"[:MAX_SHAPE_LENGTH])


def is_general(name: str) -> bool:
    """Whether a shape or family stands for more than one URL."""
    return "*" in name or "N" in name or name.startswith("?")


def is_falling(url: str, via: str) -> bool:
    """Whether its numbers are lower than those of the page that links to it."""
    return _numbers(url) < _numbers(via)


def count_arguments(url: str) -> int:
    return url.partition("?")[2].count("=")


def parts_of(url: str) -> list[str]:
    """Its folders and arguments, and the members of lists in them."""
    return list(filter(None, _SEPARATOR.split(target_of(url))))


def has_token(part: str) -> bool:
    """A timestamp or a random id, of which there is no end."""
    return bool(_TOKEN.search(part))


def without_cache_buster(url: str) -> str:
    return _CACHE_BUSTER.sub("", url) if "?" in url else url


def names_page(url: str, page_url: str) -> bool:
    """Whether an embed is told which page shows it, as a visitor counter is."""
    query = url.partition("?")[2]
    return bool(query) and f"{unquote(target_of(page_url))}&" in f"{unquote(query)}&"


@lru_cache(4096)
def _general(step: str) -> str:
    """Numbers become N. A title, slug or id becomes *, but keeps its namespace and its suffix."""
    if _KEYWORD.fullmatch(step) or not step:
        return step
    if _COUNTED.fullmatch(step):
        return _NUMBER.sub("N", step)
    namespace, suffix = _NAMESPACE.match(step), _SUFFIX.search(step)
    return f"{namespace[0] if namespace else ''}*{suffix[0] if suffix else ''}"


def _numbers(url: str) -> list[int]:
    """The largest first, so that a year goes before its month."""
    return sorted((int(digits[:MAX_DIGITS]) for digits in _NUMBER.findall(url)), reverse=True)
