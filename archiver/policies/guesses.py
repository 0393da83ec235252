"""Which guesses are tried, and when a host has had enough wrong ones."""

from collections.abc import Container, Iterable

from archiver.frontier import keys
from archiver.frontier.entry import EMBED, PAGE, SITEMAP, Entry, Role
from archiver.frontier.host import Host
from archiver.policies.scope import Scope
from archiver.web import link as kinds
from archiver.web.http.head import Head
from archiver.web.link import Link
from archiver.web.urls import host_of, origin_of, suffixes, target_of

MAX_WRONG_GUESSES = 50  # at a host, of pages and of embeds each; a right embed makes up for a wrong one
MAX_CHAINED_GUESSES = 100  # at a host: guesses that came of a guess, and lead to yet more

_ICON, _SITEMAP = "/favicon.ico", "/sitemap.xml"
_CHAINED = "chained"
_FILES = suffixes.EMBEDDED | suffixes.DOCUMENTS | {"gz"}


def guessed_leads(page: Entry, guesses: Iterable[Link], document: str) -> list[Entry]:
    """`document` is the page that runs the script in which they stand, or else the page itself."""
    leads = []
    for url, kind, _, _ in guesses:
        if url not in (page.url, document):
            role: Role = EMBED if kind in kinds.EMBEDS else PAGE
            depth = page.depth + (role == PAGE)
            leads.append(Entry(url, host_of(url), role, page.path_after("X"), page.url, page.seed, depth))
            if document != page.url:
                leads[-1].set(keys.REFERER, document)
    return leads


def customary_leads(page: Entry, known: Container[str], scope: Scope) -> list[Entry]:
    """What a site may have without saying so."""
    origin, path = origin_of(page.url), page.path_after("X")
    if origin + _ICON in known and origin + _SITEMAP in known:
        return []
    if not scope.index.find(page.url, page.host):
        return []
    leads = [Entry(origin + _ICON, page.host, EMBED, path, page.url, page.seed, page.depth)]
    if scope.sitemap_seed(origin, page.seed):
        leads.append(Entry(origin + _SITEMAP, page.host, SITEMAP, path, page.url, page.seed, 1))
    return [lead for lead in leads if lead.url not in known]


def settle(guess: Entry, head: Head, leads: list[Entry], host: Host, scope: Scope) -> list[Entry]:
    """Count the answer to a guess, and give those of its leads that are worth following."""
    is_wrong = _is_wrong(guess, head, leads)
    if is_wrong:
        leads = []
    for lead in leads:
        # A missing file is often sent on to one of the site's pages, which must be fetched as a page.
        if (
            lead.path.endswith("R")
            and suffixes.suffix_of(lead.url) not in _FILES
            and scope.index.find(lead.url, lead.host)
        ):
            lead.role = PAGE
    if target_of(guess.url) not in (_ICON, _SITEMAP):
        _count(guess, is_wrong or 300 <= head.status < 400, host)
    is_chained = guess.path.replace("R", "").endswith("XX")
    if is_chained and any(lead.path.endswith("X") and lead.url not in host.queue.entries for lead in leads):
        _add(host, _CHAINED, 1)
    return leads


def _is_wrong(guess: Entry, head: Head, leads: list[Entry]) -> bool:
    """An error, or a page where a file should be, as on a site that answers 200 to everything."""
    if head.status >= 300:
        return head.status >= 400
    if "html" not in head.mime:
        return False
    if guess.role == SITEMAP:  # often served as HTML
        return not any(lead.path.endswith("M") for lead in leads)
    return guess.role == EMBED or suffixes.suffix_of(guess.url) in _FILES


def _count(guess: Entry, is_miss: bool, host: Host) -> None:
    """Many sites redirect what they do not have, so a redirect is a miss until its target proves right."""
    is_redirected = guess.path.endswith("R")
    if is_miss:
        _add(host, guess.role, not is_redirected)
    elif amount := (guess.role == EMBED) + is_redirected:
        _add(host, guess.role, -amount)


def is_spent(guess: Entry, host: Host) -> bool:
    counts = host.domain.counts
    if guess.path.endswith("XX") and counts.get(_name(host, _CHAINED), 0) >= MAX_CHAINED_GUESSES:
        return True
    return guess.path.endswith("X") and counts.get(_name(host, guess.role), 0) >= MAX_WRONG_GUESSES


def _add(host: Host, kind: str, amount: int) -> None:
    counts, name = host.domain.counts, _name(host, kind)
    counts[name] = counts.get(name, 0) + amount


def _name(host: Host, kind: str) -> str:
    return f"guesses/{kind}/{host.name}"
