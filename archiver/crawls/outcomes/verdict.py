"""The one function that decides what became of a seed or a domain, from its counts."""

from collections.abc import Iterator
from typing import NamedTuple

from archiver.crawls.outcomes.counts import Counts, end_of_seed, signs_of_seed, under
from archiver.crawls.outcomes.scripts import TURN_ON, Scripts
from archiver.crawls.outcomes.words import CAUSES, answer
from archiver.frontier import labels, reasons, render_notes
from archiver.terminal import counted
from archiver.web.pages.placeholders import CHALLENGE, PARKED
from archiver.web.pages.walls import CONSENT, FORM, FORWARD, LOGIN, SHELL

COMPLETE, EXCLUDED, INCOMPLETE = "complete", "excluded", "incomplete"
SOUND = frozenset({COMPLETE, EXCLUDED})
LIMITS = ("time", "quota", "depth", "trap", "unread")

UNTRIED = "untried"  # a count: the pending URLs that were only guessed
WAITS = "waits"  # a count: the captures that need a pending URL, which may count elsewhere
UNMERGED = "unmerged"  # a count: captures that a machine has whose collection was not merged

FEW_PAGES = 2  # such as the terms and the privacy statement that a wall links to
CUSTOMARY_FILES = 3  # robots.txt, and the guesses at an icon and a sitemap
SEVERAL, LONG_SPELL = 5, 20

_OBSTACLES = (*sorted(reasons.FAILURES), reasons.DISALLOWED, reasons.EXCLUDED)
_PATCH = "Run `archiver patch` once the site answers."
MERGE_ALL = "Join the collections of all the crawl's machines with `archiver merge`."
_AGAIN = "and run the crawl again with -a crawl=NAME."
# Each outcome's name for people, and the next step.
OUTCOMES = {
    COMPLETE: ("Complete", ""),
    EXCLUDED: ("Excluded", ""),
    "pending": ("Not finished", "Let the crawl go on: the command that started it continues it."),
    "time": ("Cut short by time", "Run `archiver patch` for the rest, and allow the next harvest more time."),
    "quota": ("Cut short by a quota", f"If you want the rest, raise the quota {_AGAIN}"),
    "depth": ("Cut short by depth", f"If you want the rest, raise the depth limit {_AGAIN}"),
    "trap": (
        "Cut short by traps",
        f"If the pattern is endless, exclude it. If not, name it in ARCHIVER_NOT_TRAPS {_AGAIN}",
    ),
    "unread": (
        "Links not read",
        "`archiver qa` lists those files. Give the URLs in them to `archiver patch --list`.",
    ),
    "blocked": ("Blocked", "Ask the owner to let the crawler in, and then harvest the site again."),
    "challenge": ("Blocked by a bot check", "Ask the owner to let the crawler in, and run `archiver patch`."),
    "robots": (
        "Blocked by robots.txt",
        "Ask the owner, or set the seed's `robots` column to `ignore` where your mandate allows.",
    ),
    "login": (
        "Login failed",
        "Correct the logins file, or save new cookies, and harvest the site again.",
    ),
    "wall": (
        "Behind a login or consent wall",
        "Ask the owner for a login, give it with -a logins=FILE, and harvest the site again.",
    ),
    "scripts": ("Built by scripts", TURN_ON),
    "moved": ("Moved", "If that is the same site, put the new address in the seed list."),
    "parked": ("Parked", "The site has probably closed or moved: look for a new address."),
    "unreachable": (
        "Broken",
        "Open it in a browser. If it works, run `archiver patch`, or the crawl again with -a crawl=NAME "
        "-a retry=failed. If not, correct or remove the seed.",
    ),
    INCOMPLETE: ("Parts missing", _PATCH),
    "narrow": ("Scope too narrow", f"Set the seed's `scope` column to `host` or `domain`, {_AGAIN}"),
}


class Verdict(NamedTuple):
    outcome: str
    finding: str  # one sentence
    step: str = ""  # in place of its outcome's

    @property
    def next_step(self) -> str:
        return self.step or OUTCOMES[self.outcome][1]


def judge(counts: Counts, unfinished: str = "pending") -> Verdict:
    """`unfinished` is the outcome if URLs are left: "time" when the crawl has ended at its limit."""
    if lacking := int(counts.get(UNMERGED, 0)):
        return Verdict(
            INCOMPLETE, f"The collection lacks {counted(lacking, 'URL')} that another machine has."
        )
    if left := left_of(counts, unfinished):
        when = "The time ran out with" if unfinished == "time" else "It has"
        return Verdict(unfinished, f"{when} {counted(left, 'URL')} still to fetch.")
    if counts.get(WAITS):
        return Verdict(unfinished, "It needs a file or page elsewhere that is still to fetch.")
    if not counts:
        return Verdict(unfinished, "The crawl has not come to it.")
    site = _Site(counts)
    for findings in (site.at_the_start, site.on_the_whole, site.gaps) if site.is_notable else ():
        if verdict := next(findings(), None):
            return verdict
    others = site.count(labels.ELSEWHERE)
    unread, untried = site.count(labels.UNREAD_FILE), int(counts.get("pending", 0))
    asides = [f"{counted(others, 'file')} of other parties could not be had"] * bool(others)
    asides += [f"{counted(unread, 'file')} could not be searched for links to the end"] * bool(unread)
    asides += [f"the time ran out before {counted(untried, 'guessed URL')}"] * bool(untried)
    asides += site.scripts.asides() if site.is_notable else []
    aside = f", though {' and '.join(asides)}" if asides else ""
    closed = site.closed() if site.is_notable else ""
    return Verdict(COMPLETE, f"Every page that was found is held{closed}{aside}.")


def left_of(counts: Counts, unfinished: str) -> int:
    """The pending URLs, unless the crawl is over and all of them were only guessed."""
    pending = int(counts.get("pending", 0))
    return 0 if unfinished == "time" and counts.get(UNTRIED, 0) >= pending else pending


class _Site:
    def __init__(self, counts: Counts) -> None:
        self._counts, self._signs = counts, under(counts, "sign/")
        self._held, self._end = under(counts, "held/"), end_of_seed(counts)
        self._pages = int(counts.get("pages", 0))
        self.scripts = scripts = Scripts(counts)
        # A page counts for what it showed in the browser.
        same = self.count(labels.SAME)
        if same := max(same - scripts.count(render_notes.CHANGED), 0) + scripts.count(render_notes.REPEATED):
            self._signs[labels.SAME] = same
        else:
            self._signs.pop(labels.SAME, None)
        self._content = self._pages + scripts.filled - self.count(*labels.NOT_CONTENT)
        self._content += scripts.count(render_notes.PAGES)
        self.is_notable = bool(self._signs or self._held or self._end["redirected_to"])
        self.is_notable |= (self._end["status"] or 0) >= 400 or scripts.is_notable

    def count(self, *names: str) -> int:
        return max(sum([n for name, n in self._signs.items() if name in names]), 0) if self._signs else 0

    def closed(self) -> str:
        """The pages that the site keeps to itself fail nothing, but they are not held either."""
        kinds = {
            "refused": self.count(labels.REFUSED),
            "behind a login or consent page": self.count(LOGIN, CONSENT, labels.UNAUTHORIZED),
            "forbidden by robots.txt": self.count(labels.FORBIDDEN),
            "lost in a loop of redirects": self.count(labels.LOOP),
        }
        named = [f"{n:,} {kind}" for kind, n in kinds.items() if n]
        return f", apart from {' and '.join(named)}" if named else ""

    def at_the_start(self) -> Iterator[Verdict]:
        """What the seed's own page, or the end of its redirects, shows."""
        status, problem, moved = (self._end[key] for key in ("status", "problem", "redirected_to"))
        before, last = signs_of_seed(self._counts)
        is_small = self._content - min(self.count(FORM), FEW_PAGES) <= FEW_PAGES
        if (
            not (self._pages or status or problem) and self._counts.get("urls", 0) <= 1
        ):  # a domain's robots.txt
            problem = next((cause for cause in _OBSTACLES if cause in self._held), None)
        if problem == reasons.EXCLUDED:
            yield Verdict(EXCLUDED, "It is on the exclusion list.")
        yield from self._of_login()
        if last == CHALLENGE:
            yield Verdict("challenge", "The site asks for proof of a human visitor.")
        if last == PARKED or (self.count(PARKED) and not self._content):
            yield Verdict("parked", "The address shows a placeholder, or is for sale.")
        if last == labels.UNAUTHORIZED or (last == LOGIN and is_small):
            yield Verdict("wall", "The site asks for a login before it shows anything.")
        if last == CONSENT and is_small:
            yield Verdict("wall", "The site asks for consent before it shows anything.")
        is_sent_to_form = last == FORM and before is not None and self._content <= 1
        if is_sent_to_form or (before == labels.DETOUR and (moved or self._content <= 1)):
            yield Verdict("wall", "The site sends visitors to a login or consent page first.")
        if last in (labels.REFUSED, labels.THROTTLED):
            yield Verdict("blocked", f"The site refuses the crawler: {answer(status)}.")
        if last == labels.LOOP:
            yield Verdict("unreachable", "Its redirects never lead to a page.")
        if (status or 0) >= 400:
            yield Verdict("unreachable", f"Its page gives an error: {answer(status)}.")
        if problem in reasons.FAILURES:
            yield Verdict("unreachable", f"It could not be fetched: {_lower(CAUSES[problem])}.")
        if moved:
            yield Verdict("moved", f"It redirects outside its scope, to {moved}")
        if problem == reasons.DISALLOWED:
            yield Verdict("robots", "The site's robots.txt forbids it.")
        if last == labels.BLANK and self._content <= 1:
            yield Verdict("unreachable", "Its page is blank.")
        if last == SHELL and self._content <= self.scripts.unfilled > 0:
            yield from self._unrendered()
        if last == FORWARD and self._content <= 0:
            yield Verdict(
                "scripts",
                "Its page is a script that leads to another, which is not held.",
                self.scripts.next_step,
            )

    def _of_login(self) -> Iterator[Verdict]:
        if n := self.count(reasons.LOGIN_FAILED):
            yield Verdict("login", f"The login failed, which kept out {counted(n, 'URL')}.")
        if n := self.count(reasons.COOKIES_EXPIRED):
            yield Verdict("login", f"The cookies have expired, or give no access to {counted(n, 'URL')}.")
        if self.count(labels.LOGGED_OUT):
            yield Verdict(
                "login", "The login failed or the cookies have expired: the site asks us to log in."
            )

    def on_the_whole(self) -> Iterator[Verdict]:
        """What most of its pages show. A few such pages are part of any site."""
        content, walls = self._content, self.count(LOGIN, CONSENT, labels.UNAUTHORIZED)
        repeats = self.count(labels.FUNNEL, labels.SAME, labels.SAME_FORM)
        if self._is_most(n := self.count(CHALLENGE)):
            yield Verdict(
                "challenge", f"The site asked for proof of a human visitor on {counted(n, 'page')}."
            )
        n = self.count(labels.REFUSED, labels.THROTTLED)
        if n:  # the rest was not asked for, once the refusals had gone on for long
            n += self._held.get(reasons.BUSY, 0)
        if self._is_most(n) or n >= max(SEVERAL, content - 1) or n >= max(LONG_SPELL, content / 3):
            yield Verdict("blocked", f"The site refused {counted(n, 'page')}, and gave {max(content, 0):,}.")
        if content <= 1 and (n := self.count(labels.CLOSED_VIEW)) > FEW_PAGES:  # it marks all its links
            outcome = "blocked" if self.count(labels.ERROR) >= n else "wall"
            yield Verdict(outcome, f"The site kept {counted(n, 'page')} from the crawler: all but the first.")
        if (n := self.count(labels.REFUSED_EMBED)) >= max(SEVERAL, content / 2):
            yield Verdict("blocked", f"The site refused {counted(n, 'file')} that its pages show.")
        detours = self.count(labels.DETOUR)
        if (walls or detours) and self._is_most(n := max(walls, detours) + repeats):
            yield Verdict("wall", f"A login or consent page stands in for {counted(n, 'page')}.")
        if self._is_most(n := self.scripts.unfilled + self.count(FORWARD)):
            yield from self._unrendered()
            yield Verdict(
                "scripts", f"Scripts must run to fill {counted(n, 'page')}.", self.scripts.next_step
            )
        if self._counts.get("given-up"):
            yield Verdict("unreachable", "The site stopped answering.")
        if self._is_most(n := self.count(labels.FAILING, labels.LOST_PAGE, labels.LOOP)):
            yield Verdict("unreachable", f"The site failed to give {counted(n, 'page')}.")
        # A small site, too, has a few old addresses and other names for its home page.
        is_many = repeats > FEW_PAGES if walls or self.count(FORM) else repeats >= SEVERAL
        if is_many and repeats + 1 >= (2 if self.count(FORM) else 4) * (content - 1):
            outcome = "unreachable" if self.count(labels.SAME) * 2 > repeats else "wall"
            if outcome == "wall" or reasons.TRAP not in self._held:  # a trap explains its own repeats
                yield Verdict(outcome, f"{repeats + 1:,} addresses all lead to one and the same page.")
        if (n := self.count(labels.ABSENT)) > 4 * content and (n > 4 or not content):
            yield Verdict("unreachable", f"The site does not have {n:,} of {counted(self._pages, 'page')}.")
        n = self.count(labels.ABSENT_EMBED)
        others = self._counts.get("urls", 0) - self._pages - n - CUSTOMARY_FILES
        if n >= max(SEVERAL, content / 2, 4 * others):
            yield Verdict("unreachable", f"The site does not have {counted(n, 'file')} that its pages show.")
        if (n := self.count(labels.FORBIDDEN)) > FEW_PAGES and content <= 1:
            yield Verdict("robots", f"The site's robots.txt forbids {counted(n, 'page')}: all but the first.")

    def gaps(self) -> Iterator[Verdict]:
        pages = self.count(labels.LOST_PAGE, labels.FAILING, labels.THROTTLED, labels.TRUNCATED, CHALLENGE)
        lost = [
            counted(n, noun) for n, noun in ((pages, "page"), (self.count(labels.LOST_EMBED), "file")) if n
        ]
        if lost:
            yield Verdict(INCOMPLETE, f"The site failed to give {' and '.join(lost)}.")
        yield from self._unrendered()
        if n := self.count(labels.UNREAD):
            yield Verdict(
                "unread",
                f"Links are missing from {counted(n, 'file')} that the crawler could not read whole.",
            )
        if n := self.count(labels.QUOTA) + self.scripts.count(reasons.QUOTA):
            yield Verdict("quota", f"A quota kept out {counted(n, 'URL')}.")
        if n := self.count(labels.DEPTH) + self.scripts.count(reasons.DEPTH):
            yield Verdict("depth", f"The depth limit kept out {counted(n, 'URL')}.")
        if n := self.count(labels.TRAP) + self.scripts.count(reasons.TRAP):
            shapes = under(self._counts, "cut/")
            such = f", such as {max(shapes, key=shapes.__getitem__)}" if shapes else "."
            yield Verdict(
                "trap", f"The crawler left out {counted(n, 'URL')} of what seemed an endless series{such}"
            )
        is_one_page = self._end["status"] and self._content - self.count(labels.PAGING) <= 1
        if is_one_page and (n := self.count(labels.OUTSIDE)) > 1:
            yield Verdict(
                "narrow", f"All {n:,} links to the site's other pages lead outside the seed's scope."
            )

    def _unrendered(self) -> Iterator[Verdict]:
        return (Verdict("scripts", *fault) for fault in self.scripts.faults())

    def _is_most(self, pages: int) -> bool:
        return pages >= (max(2, 2 * self._content) if self._content > 0 else 1)


def _lower(text: str) -> str:
    return text[0].lower() + text[1:]
