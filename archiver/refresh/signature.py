"""What a reader would call a page's content, as a hash: its main text and links, less clocks and tokens."""

import re
from collections.abc import Iterator
from copy import copy

import xxhash

from archiver.web.extract import html
from archiver.web.extract.collector import Collector
from archiver.web.markup.charset import decode_html, decode_text
from archiver.web.markup.tree import Document, Element, Text

VERSION = 3  # raise it when signatures come out differently, and the stored ones are made again
SHORT_LINE = 120  # characters; a longer line is prose, whose dates and numbers count

_UNSEEN = "script, style, noscript, template, svg"
_SURROUNDINGS = (
    "nav, aside, [role=navigation], [role=banner], [role=contentinfo], [role=complementary], "
    ".sidebar, #sidebar, .advertisement, .ads, .ad"
)
_MARGINS = "header, footer, #header, #footer"
_MAIN = "main, [role=main]"
_LINES = "p, div, li, tr, dt, br, h1, h2, h3, h4, h5, h6, section, article, header, footer, table, ul, ol"
_BREAK = "\x1e"

_MONTH = r"(?:jan|feb|ma[ar]|mrt|apr|ma[yi]|mei|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_DAY = r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:maan|dins|woens|donder|vrij|zater|zon)dag|mon|tue|wed|thu|fri|sat|sun|ma|di|wo|do|vr|za|zo)\b"  # noqa: E501
_DATE = re.compile(
    rf"""(?:{_DAY},?\ )? \b (?: \d{{4}}[-/]\d\d?[-/]\d\d? | \d\d?[-/.]\d\d?[-/.]\d{{4}}
        | \d\d?\ {_MONTH}(?:\ \d{{4}})? | {_MONTH}\ \d\d?(?:st|nd|rd|th)?(?:,?\ \d{{4}})? ) (?![\d])""",
    re.VERBOSE | re.IGNORECASE,
)
_TIME = re.compile(r"\b\d\d?:\d\d(?: ?[ap]m| uur)?\b", re.IGNORECASE)
_ABOUT_NOW = re.compile(
    r"\b(?:today|now|current|generated|rendered|printed|updated|retrieved|time is|date is|server time"
    r"|vandaag|het is|huidige|gegenereerd|bijgewerkt|afgedrukt)\b|^(?:date|time|datum|tijd)\b",
    re.IGNORECASE,
)
_OPENING_HOURS = re.compile(r"\b(?:open|closed|geopend|gesloten)\b", re.IGNORECASE)
_COUNTED = (
    r"(?:visitors?|visits|(?:page ?)?views|hits|(?:users|guests) online|bezoekers?|bezoeken|weergaven)\b"
)
_NUMBER = r"\d[\d.,]{0,20}"
_COUNTER = re.compile(
    rf"""\b{_NUMBER}\ ?(?:{_COUNTED}|(?:keer|x)\ (?:bekeken|gelezen))
        | \b(?:{_COUNTED}|viewed|bekeken|counter|teller)
          (?:\ (?:number|nummer|n[or]\.?|count|today|vandaag|online))?[:\ \#]{{1,3}}{_NUMBER}
        | \b(?:generated|rendered|loaded|gegenereerd)\ in\ {_NUMBER}""",
    re.VERBOSE | re.IGNORECASE,
)
_TOKEN = r"(?<![\w-])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d{0,64}[a-f])[0-9a-f]{16,128})\b"
_VOLATILE = re.compile(  # wherever it stands
    rf"""(?:\b\d{{4}}-\d\d-\d\d[T\ ] | (?:{_DAY},\ )?\b\d\d?\ {_MONTH}\ \d{{4}}\ | \b)
          \d\d?:\d\d:\d\d(?:[.,]\d{{1,9}})?(?:\ ?[ap]m\b)?
        | \b1[5-9]\d{{8}}(?:\d{{3}}|\d{{6}}|\d{{9}}|\.\d{{1,9}})?\b
        | \b(?:\d{{1,4}}|an?|een)\ (?:sec|min|hour|uur|uren|day|dag|we+k)[a-z]{{0,5}}\ (?:ago|geleden)\b
        | {_TOKEN}""",
    re.VERBOSE | re.IGNORECASE,
)
_MAY_BE_VOLATILE = re.compile(r"[0-9a-fA-F]{8}|:\d\d:| ago| geleden")  # a much quicker search
_PASSING_ARGUMENT = re.compile(
    r"""[?&;](?: (?:_|v|ver|t|ts|time|timestamp|cb|rnd|rand|random|nocache|cache_?bust\w{0,4}|sid|utm_\w{1,20}
                  | [\w-]{0,30}(?:token|nonce|csrf|sess(?:ion)?_?id)\w{0,8})=[^&#]*+
               | (?:\d{9,}+|0\.\d++)(?![^&#]) )""",
    re.VERBOSE | re.IGNORECASE,
)


def has_text(content_type: str) -> bool:
    """Whether `signature` can do better than the payload's digest."""
    mime = content_type.partition(";")[0].strip().lower()
    return mime in ("text/html", "text/plain") or mime.endswith(("/xml", "+xml", "/json", "+json"))


def signature(content_type: str, body: bytes) -> str:
    if "html" in content_type.lower():
        data, is_xhtml = decode_html(body, content_type).data, "xhtml" in content_type.lower()
        parts = list(_content(html.parse(data, Collector(), xhtml=is_xhtml).tree))
    else:
        parts = [_VOLATILE.sub("", decode_text(body, content_type).data.decode(errors="replace"))]
    return xxhash.xxh3_128_hexdigest("\n".join(parts).encode(errors="replace"))


def plain_link(url: str) -> str:
    """A link without the arguments that differ from one visit to the next."""
    return _PASSING_ARGUMENT.sub("", url.strip()).replace("?", "&")


def _content(tree: Document) -> Iterator[str]:
    tree.remove(_UNSEEN)
    if title := tree.select_one("title"):
        yield _steady(title.text)
    for node in tree.select("meta[http-equiv=refresh i]"):
        yield plain_link(node.attr("content") or "")
    if not (root := tree.select_one(_MAIN) or tree.select_one("body") or tree.root):
        return
    whole = copy(root)
    own = set(root.select(":is(article, section, main) :is(header, footer)"))
    for node in root.select(f"{_SURROUNDINGS}, {_MARGINS}"):
        if node not in own:
            node.extract()
    yield from list(_text_and_links(root)) or _text_and_links(whole)  # a page may be all menu


def _text_and_links(root: Element) -> Iterator[str]:
    for node in root.select(_LINES):
        node.insert_before(Text(_BREAK))
        node.insert_after(Text(_BREAK))
    yield from filter(None, map(_steady, " ".join(root.strings).split(_BREAK)))
    for node in root.select("a[href], area[href], [src], object[data]"):
        yield plain_link(node.attr("href") or node.attr("src") or node.attr("data") or "")


def _steady(line: str) -> str:
    """A line less what changes by itself."""
    line = " ".join(line.split())
    if _MAY_BE_VOLATILE.search(line):
        line = _VOLATILE.sub("", line)
    if not 0 < len(line) <= SHORT_LINE:
        return line
    line = _COUNTER.sub("", line)
    rest, times = _TIME.subn("", _DATE.sub("", line))
    is_clock = _ABOUT_NOW.search(rest) or not any(map(str.isalnum, rest))
    return rest.strip() if is_clock and times <= 1 and not _OPENING_HOURS.search(rest) else line
