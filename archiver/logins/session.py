"""A visit to a site with a login: its cookies, and what is to be done with each request and response."""

import logging
from dataclasses import dataclass, field
from enum import Enum, auto

from archiver.frontier import reasons
from archiver.frontier.entry import Entry
from archiver.logins.echoes import may_let_in
from archiver.logins.login import Login
from archiver.logins.page import Page
from archiver.web.cookies import Cookie

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    """A request of the login itself. It is made in the turn of one of the site's URLs."""

    url: str
    body: bytes | None = field(default=None, repr=False)  # of a POST
    referer: str = ""


class Outcome(Enum):
    KEEP = auto()
    UNCONFIRMED = auto()  # keep it, though it looks like what any visitor gets
    AGAIN = auto()
    HOLD = auto()  # the site wants a login for it that we cannot give


class Session:
    def __init__(self, login: Login) -> None:
        self.login = login
        self.jar: list[Cookie] = [cookie.copy() for cookie in login.cookies]
        self.reason = reasons.LOGIN_FAILED if login.password else reasons.COOKIES_EXPIRED
        self.has_failed = False  # for the whole site
        self.harmful: dict[str, str] = {}  # URLs that only their link's text gave away, with the reason
        self._said: set[str] = set()

    @property
    def cookies_for_scripts(self) -> list[Cookie]:
        """A script sends the CSRF token back in a header, and the login itself may have set that."""
        return [cookie for cookie in self.jar if not may_let_in(cookie["name"], cookie["value"])]

    def next_step(self) -> Step | None:
        """What must be fetched before the site's next URL. Its response goes to `stepped`."""
        return None

    def stepped(self, page: Page) -> None:
        raise NotImplementedError

    def authorization(self, url: str, method: str, body: bytes) -> str:
        return ""

    def judge(self, entry: Entry, page: Page) -> Outcome:
        raise NotImplementedError

    def fail(self, why: str) -> None:
        self.has_failed = True
        self.warn(why)

    def warn(self, why: str) -> None:
        if why not in self._said:
            self._said.add(why)
            what = "The login at %s failed" if self.login.password else "The cookies for %s do not work"
            logger.warning(f"{what}: %s.", self.login.site, why)
