"""Pages that stand in for a site: bot challenges, parked domains, walls and shells. All say little."""

import html
import re
from collections.abc import Sequence
from urllib.parse import quote

from archiver.web.http.head import Head
from archiver.web.link import REFRESH, Link
from archiver.web.markup.charset import decode_html
from archiver.web.markup.text import PageText
from archiver.web.pages.walls import wall_of

CHALLENGE, PARKED, TITLE = "challenge", "parked", "title"
MOST_LINKS = 40  # a page with more is a site's own
MOST_TEXT = 1_500  # characters
MOST_CHALLENGE_TEXT = 400  # characters, when only the wording gives a page away
LOOKED_AT = 64 * 1024  # bytes
LARGEST_SHELL = 1 << 20  # bytes; its scripts may be inline
LONGEST_TITLE = 150

_HEADERS = {"cf-mitigated": "cloudflare", "x-amzn-waf-action": "aws", "sg-captcha": "siteground"}
# Not the sensor scripts that these firms add to every page that they protect.
_MARKUP = {
    b"_cf_chl_opt": "challenge:cloudflare",
    b"cf-browser-verification": "challenge:cloudflare",
    b"sec-if-cpt-container": "challenge:akamai",
    b"/_sec/cp_challenge/": "challenge:akamai",
    b"_Incapsula_Resource?CWUDNSAI": "challenge:imperva",
    b"_Incapsula_Resource?SWUDNSAI": "challenge:imperva",
    b"captcha-delivery.com": "challenge:datadome",
    b"anubis_challenge": "challenge:anubis",
    b"/.within.website/x/cmd/anubis/": "challenge:anubis",
    b"px-captcha": "challenge:perimeterx",
    b"/.well-known/sgcaptcha/": "challenge:siteground",
    b"sedoparking.com": "parked:sedo",
    b"parkingcrew.net": "parked:parkingcrew",
    b"data-adblockkey": "parked:advertising",
    b"/parking-lander/": "parked:godaddy",
    b'location.href="/lander"': "parked:godaddy",
}
_CHALLENGE_WORDS = re.compile(
    r"(?:verify|verifying|confirm|prove) (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)"
    r"|checking your browser|making sure you're not a bot|are you a (?:robot|human)|pardon our interruption"
    r"|enable javascript and cookies to continue|incapsula incident id|errors\.edgesuite\.net"
    r"|unusual traffic from your|complete the (?:security check|captcha) to (?:access|continue)"
    r"|(?:bevestig|verifieer|controleren) (?:dat|of) (?:je|u) (?:een mens|geen robot) bent"
)
_NAME = r"(?:\b(?:this|the|dit|deze|de) dom[ae]in(?: name|naam)?(?: \S+\.\w+)?|(?:^|: )[\w.-]+\.[a-z]{2,})"
_PARKED_WORDS = re.compile(
    rf"{_NAME} (?:(?:is|may be|might be|has been|staat) )?(?:mogelijk |currently |reeds |al )?"
    r"(?:for sale|parked|te koop|geparkeerd|gereserveerd|geregistreerd (?:door|voor|in opdracht van) een)"
    r"|buy this domain|koop (?:dit|deze) domein|(?:page|domain) is parked|domein(?:naam)? gereserveerd"
    r"|^\s*(?:welcome to nginx|it works!\s*$|iis windows server\s*$)"  # a web server without a site
)
_PARKED_HINTS: tuple[str, ...] = ("sale", "parked", "buy this", "koop", "geparkeerd", "gereserveerd")
_PARKED_HINTS += ("geregistreerd", "nginx", "it works!", "iis windows")
_TITLE = re.compile(rb"<title\b[^<>]*+>(.{0,1000}?)</title", re.IGNORECASE | re.DOTALL)
_FORM_OR_STORY = re.compile(rb"<(?:textarea|article)|type=[\"']?(?:email|password)", re.IGNORECASE)


def placeholder_of(head: Head, body: bytes, page_text: PageText | None, links: Sequence[Link]) -> str:
    """An annotation such as "challenge:cloudflare" or "parked:notice", or "" for a real page."""
    for name, firm in _HEADERS.items():
        if name in head.fields:
            return f"{CHALLENGE}:{firm}"
    if not body:
        return ""
    page_text = page_text or PageText("")
    if len(links) > MOST_LINKS or len(page_text.joined) > MOST_TEXT or "html" not in head.mime:
        return ""
    start, words = body[:LOOKED_AT], page_text.spaced.lower().replace("\u2019", "'")
    for marker, note in _MARKUP.items():
        if marker in start and marker.decode().lower() not in words:  # shown as text, it is only quoted
            return note
    if not words.strip() and len(body) < MOST_TEXT and b"_Incapsula_Resource" in start:
        return f"{CHALLENGE}:imperva"
    if (
        len(words) <= MOST_CHALLENGE_TEXT
        and _CHALLENGE_WORDS.search(words)
        and not _FORM_OR_STORY.search(start)
    ):
        return f"{CHALLENGE}:captcha"
    if (
        any(word in words for word in _PARKED_HINTS)
        and _PARKED_WORDS.search(words)
        and b"<article" not in start
    ):
        return f"{PARKED}:notice"
    if len(body) > LARGEST_SHELL or any(link.kind == REFRESH for link in links):
        return ""
    return wall_of(body, head.get("content-type"), words)


def title_note(head: Head, body: bytes) -> str:
    """The page's title as an annotation, or "" without one."""
    if "html" not in head.mime:
        return ""
    page = decode_html(body[:LOOKED_AT], head.get("content-type"))[0]
    match = _TITLE.search(page)
    title = " ".join(html.unescape(match[1].decode(errors="replace")).split()) if match else ""
    return f"{TITLE}:{quote(title[:LONGEST_TITLE], safe='')}" if title else ""
