"""Labels for how a URL ended, such as refused or truncated, from which a seed's outcome is decided.

A running crawl and a reader of its log count the same labels, as "sign/" and the label.
"""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from archiver.frontier import reasons
from archiver.frontier.entry import EMBED, PAGE, ROBOTS, SITEMAP, is_guess
from archiver.web.pages.placeholders import CHALLENGE, PARKED
from archiver.web.pages.walls import CONSENT, FORM, FORWARD, LOGIN, SHELL
from archiver.web.urls import host_of, target_of
from archiver.web.urls.domains import domain_of

# Annotations that compare one response with others
LOOP = "redirect:loop"
DETOUR = "redirect:detour"  # the target is told where the visitor wanted to go
FUNNEL = "redirect:same-target"
SAME = "same-page"
BLANK = "blank-page"  # a seed without text or links
LOGGED_OUT = "login:unconfirmed"  # we have a login for the site, and this looks like an outsider's page
MARKED = "link:marked"  # the site says that the link leads to no content

# Labels of a page that answered.
REFUSED, UNAUTHORIZED, ABSENT, FAILING = "refused", "unauthorized", "absent", "failing"
THROTTLED = "throttled"
SAME_FORM = "same-form"
DATA = "data"  # a feed, or the like
CLOSED_VIEW = "closed-view"
TRUNCATED = "truncated"
PAGING = "paging"  # the next part of a list
NOT_CONTENT = (
    REFUSED,
    UNAUTHORIZED,
    ABSENT,
    FAILING,
    THROTTLED,
    DATA,
    CLOSED_VIEW,
    SAME,
    SAME_FORM,
    CHALLENGE,
    PARKED,
    LOGIN,
    CONSENT,
    SHELL,
    FORWARD,
)
# Other labels
ERROR = "error"  # beside another label: it counts for a quota, and is no page that is held
LOST_PAGE, LOST_EMBED = "lost-page", "lost-embed"
REFUSED_EMBED = "refused-embed"
ABSENT_EMBED = "absent-embed"
ELSEWHERE = "elsewhere"  # another party's file that could not be had
OUTSIDE = "outside"  # a page of the seed's domain that its scope leaves out
FORBIDDEN = "forbidden"
UNREAD = "unread"  # beside any other label: some of its links were not found
UNREAD_FILE = "unread-file"  # the same of a file whose links no visitor needs, such as a PDF
QUOTA, DEPTH, TRAP = reasons.QUOTA, reasons.DEPTH, reasons.TRAP

_FROM_LOG = {note: note for note in (LOOP, DETOUR, FUNNEL, SAME, BLANK, LOGIN, CONSENT, FORM, SHELL, FORWARD)}
_UNREAD_LISTS = frozenset({"sitemap-unreadable", "playlist-unreadable", "extraction-failed"})
_UNREAD_ENDS = frozenset({"links-capped", "body-limit", "coding-damaged"})
_UNREAD = _UNREAD_LISTS | _UNREAD_ENDS | {"pdf-unreadable", "guesses-capped", "link-too-long"}
_STATUSES = {401: UNAUTHORIZED, 403: REFUSED, 406: REFUSED, 418: REFUSED, 451: REFUSED}
_STATUSES |= {408: FAILING, 429: THROTTLED}
_CLOSED = (REFUSED, UNAUTHORIZED, LOGIN, DETOUR, FUNNEL, SAME_FORM)
_NARROW = (f"{reasons.SCOPE}:prefix", f"{reasons.SCOPE}:host")
# Wherever they lie: where the seed redirects, what it lists, and the pages of a site that it only frames.
_SEEDS_OWN = re.compile(r"R*(?:M[MR]*|ER*L[LR]*)?")
_ACTION = re.compile(
    r"[/?&=](?:(?:new|add|post)[-_]?)?(?:reply(?:to(?:com)?)?|quote|report|flag|edit|comment|vote|like|subscribe"
    r"|reageer|reageren|citeer|meld|bewerk)(?:\.\w{3,4})?(?:(?:/\w*\d)?/?$|[?&=])",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"(?:log-?in|sign-?in|inloggen|register)(?:\.\w{3,4}|/)?[?&]", re.IGNORECASE)
_PAGING = re.compile(r"[/?&](?:pag(?:e|ed|ina)|seite|start|offset)[/=-]?\d+(?:/|\.html)?$")


def is_page(role: str, path: str, status: int, mime: str, notes: Sequence[str]) -> bool:
    """Whether an answer counts for a quota of pages: not a redirect, a wrong guess or a script's data."""
    if role != PAGE or (300 <= status < 400 and status != 304):
        return False
    # Data that only other guesses lead to does count, so that a quota ends an endless chain of it.
    if mime.endswith("json") and is_guess(path) and path.count("X") == 1:
        return False
    return not (is_guess(path) and (status >= 400 or SAME in notes or SHELL in notes))


def is_own(url: str, path: str, seed: str) -> bool:
    """Whether a URL is of the seed's own site, and not another party's."""
    if not seed or _SEEDS_OWN.fullmatch(path):
        return True
    return domain_of(host_of(url)) == domain_of(host_of(seed))


def of_capture(url: str, role: str, path: str, status: int, mime: str, notes: Sequence[str]) -> list[str]:
    labels = _of_answer(url, role, path, status, mime, notes)
    if not _UNREAD.isdisjoint(notes) and (unread := unread_of(role, path, status, mime, notes)):
        labels.append(unread)
    if LOGGED_OUT in notes:
        labels.append(LOGGED_OUT)
    return labels


def unread_notes(notes: Sequence[str]) -> list[str]:
    return [note for note in notes if note in _UNREAD]


def unread_of(role: str, path: str, status: int, mime: str, notes: Sequence[str]) -> str:
    """The label of a whole response that was not searched for links to its end, or ""."""
    is_whole = (status < 300 or status == 304) and not any(note.startswith("truncated:") for note in notes)
    if role == ROBOTS or not is_whole or _UNREAD.isdisjoint(notes):
        return ""
    has_links = not any(note.startswith("refs:0/") for note in notes)
    if is_guess(path) and not (has_links or is_page(role, path, status, mime, notes)):
        return ""
    if "pdf" in mime or "pdf-unreadable" in notes:
        return UNREAD_FILE
    # A large file of data passes a limit too, and has no links to lose.
    is_of_links = has_links or "html" in mime or role == SITEMAP
    is_lost = not _UNREAD_LISTS.isdisjoint(notes) or (is_of_links and not _UNREAD_ENDS.isdisjoint(notes))
    return UNREAD if is_lost else UNREAD_FILE


def _of_answer(url: str, role: str, path: str, status: int, mime: str, notes: Sequence[str]) -> list[str]:
    labels = [_FROM_LOG[note] for note in notes if note in _FROM_LOG]
    joined = ",".join(notes)
    if role == ROBOTS or (is_guess(path) and not is_page(role, path, status, mime, notes)):
        return []
    is_cut = "truncated:" in joined and not (is_guess(path) or _is_unwanted(notes))
    is_failing = status >= 500 or status in (408, 429)
    if role != PAGE:
        is_refused = role == EMBED and status in (401, 403)
        is_absent = role == EMBED and status in (404, 410)
        return (
            [LOST_EMBED]
            if is_cut or is_failing
            else [REFUSED_EMBED] * is_refused + [ABSENT_EMBED] * is_absent
        )
    if f",{CHALLENGE}:" in f",{joined}":
        labels = [CHALLENGE]
    elif f",{PARKED}:" in f",{joined}":
        labels = [PARKED]
    elif status >= 400:
        error = _STATUSES.get(status, FAILING if is_failing else ABSENT)
        labels = [UNAUTHORIZED if error == REFUSED and LOGIN in labels else error]
    elif is_cut:
        labels = [TRUNCATED]
    elif labels == [FORM, SAME]:
        labels = [SAME_FORM]
    elif not labels and status < 300:
        if "html" not in mime and (is_guess(path) or mime.endswith(("xml", "json", "javascript", "css"))):
            labels = [DATA]
        elif _PAGING.search(url[-30:]):
            labels = [PAGING]
    # Such as an edit form, for members only.
    if labels and labels[0] in _CLOSED and (MARKED in notes or _is_action(url, path)):
        labels = [CLOSED_VIEW] * is_page(role, path, status, mime, notes)
    return [labels[0], ERROR] if status >= 400 else labels[:1]


def _is_action(url: str, path: str) -> bool:
    """Whether a link is for doing something to a page. The login page that it leads to names it too."""
    target = unquote(target_of(url)[:500])
    return bool(path.strip("R") and (_ACTION.search(target) or (path[-1] == "L" and _LOGIN.search(target))))


def _is_unwanted(notes: Sequence[str]) -> bool:
    """Cut off on purpose, for its type."""
    return "truncated:unspecified" in notes and "partial-content" not in notes


def of_refusal(url: str, role: str, path: str, seed: str, reason: str) -> list[str]:
    """For a URL that was not captured."""
    cause = reasons.cause_of(reason)
    if role == ROBOTS or is_guess(path):
        return []
    if cause in reasons.LOGINS and is_own(url, path, seed):
        return [cause]
    if cause in reasons.CURABLE:
        return [LOST_PAGE if role == PAGE else LOST_EMBED]
    if cause == reasons.QUOTA:
        return [QUOTA]
    if role == EMBED:
        return []
    if cause == reasons.TRAP:
        return [] if reason.startswith(reasons.PROVEN_TRAPS) else [TRAP]
    if role == SITEMAP and reason == f"{reasons.DEPTH}:nesting":
        return [UNREAD]
    if cause == reasons.DEPTH:
        return [LOOP] if reason.endswith(":redirects") else [DEPTH] if reason[-1].isdigit() else []
    if reason in _NARROW and path.endswith("L") and is_own(url, path, seed):
        return [OUTSIDE]
    return [FORBIDDEN] if cause == reasons.DISALLOWED and role == PAGE else []


def as_foreign(labels: Sequence[str]) -> list[str]:
    """The labels of another party's URL, as they count for the seed that led to it."""
    if labels and labels[-1] in (UNREAD, UNREAD_FILE):
        return [*as_foreign(labels[:-1]), UNREAD_FILE]
    if not labels or labels[0] in (QUOTA, LOGIN, CONSENT, FORM, DETOUR):
        return list(labels)
    is_lost = labels[0] in (LOST_PAGE, LOST_EMBED, FAILING, THROTTLED, TRUNCATED, CHALLENGE)
    return [ELSEWHERE] * is_lost + [DATA] * (labels[0] in NOT_CONTENT) + list(labels[1:])
