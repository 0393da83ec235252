"""A site with HTTP authentication. The password goes only to the folders that have asked for it."""

from collections import Counter

from archiver.frontier.entry import ROBOTS, Entry
from archiver.logins.challenges import Challenge, best_challenge
from archiver.logins.login import Login
from archiver.logins.page import Page
from archiver.logins.session import Outcome, Session, Step
from archiver.web.urls import target_of

MAX_REFUSALS = 3  # in a row
MAX_NEW_NONCES = 3  # in a row
MAX_FOLDERS = 1_000


class HttpSession(Session):
    def __init__(self, login: Login) -> None:
        super().__init__(login)
        self._realms: dict[str, str] = {}  # by folder
        self._challenges: dict[str, Challenge] = {}  # by realm, as are the next two
        self._opened: dict[str, str] = {}  # a URL for which the password was taken
        self._refusals: Counter[str] = Counter()
        self._sent: Challenge | None = None  # a host has one request at a time
        self._new_nonces = 0
        self._has_met = False  # a page or a challenge

    def authorization(self, url: str, method: str, body: bytes) -> str:
        realm = self._realm_of(url)
        self._sent = None if realm is None or self._is_refused(realm) else self._challenges[realm]
        if not self._sent:
            return ""
        return self._sent.answer(self.login.username, self.login.password, method, target_of(url), body)

    def next_step(self) -> Step | None:
        """After several refusals, see whether those pages are for others or the password has changed."""
        doubted = (url for realm, url in self._opened.items() if self._refusals[realm] >= MAX_REFUSALS - 1)
        return Step(url) if (url := next(doubted, None)) else None

    def stepped(self, page: Page) -> None:
        if not self._sent or self._has_new_nonce(challenge := best_challenge(page.head)):
            return
        if page.status == 401 and challenge:
            self._refusals[self._sent.realm] = MAX_REFUSALS
            self._opened.clear()
            self.warn("the site no longer takes the username and password")
        else:
            del self._refusals[self._sent.realm]

    def judge(self, entry: Entry, page: Page) -> Outcome:
        if page.status != 401:
            return self._judge_served(entry, page)
        self._has_met = True
        if not (challenge := best_challenge(page.head)):
            return self._refused(entry, "the site asks for a login that is neither Basic nor Digest")
        realm, is_answered = challenge.realm, self._sent and self._sent.realm == challenge.realm
        if is_answered and self._has_new_nonce(challenge):
            return Outcome.AGAIN
        if len(self._realms) >= MAX_FOLDERS:
            self._realms.clear()
        self._challenges[realm], self._realms[_folder_of(page.url)] = challenge, realm
        if is_answered:
            self._refusals[realm] += 1
        elif not self._is_refused(realm):
            return Outcome.AGAIN
        return self._refused(entry, "the site does not take the username and password")

    def _judge_served(self, entry: Entry, page: Page) -> Outcome:
        self._new_nonces = 0
        if self._sent and page.status < 400:
            self._opened.setdefault(self._sent.realm, page.url)
            del self._refusals[self._sent.realm]
        if not self._has_met and entry.is_seed and page.form and page.form.password_field:
            self._has_met = True
            self.warn("the site has a login form. Give its address as `form` in the logins file")
            return Outcome.UNCONFIRMED
        return Outcome.KEEP

    def _has_new_nonce(self, challenge: Challenge | None) -> bool:
        """Some servers forget a nonce without saying that it is stale. Then it had been used before."""
        if not (challenge and self._sent and challenge.scheme == "digest"):
            return False
        if not (challenge.is_stale or self._sent.uses > 1) or self._new_nonces >= MAX_NEW_NONCES:
            self._new_nonces = 0
            return False
        self._new_nonces += 1
        self._challenges[challenge.realm] = challenge
        return True

    def _refused(self, entry: Entry, why: str) -> Outcome:
        """Once the password has opened other pages, this one is simply not for us."""
        if self._opened or entry.role == ROBOTS:
            return Outcome.KEEP
        self.warn(why)
        return Outcome.HOLD

    def _is_refused(self, realm: str) -> bool:
        return self._refusals[realm] >= MAX_REFUSALS

    def _realm_of(self, url: str) -> str | None:
        folders = [folder for folder in self._realms if url.startswith(folder)]
        return self._realms[max(folders, key=len)] if folders else None


def _folder_of(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"
