"""A process's sessions. One worker has a site at a time, and whichever takes it over logs in anew."""

from collections.abc import Iterable

from archiver.frontier.entry import PAGE, Entry
from archiver.logins.cookie_session import CookieSession
from archiver.logins.http_session import HttpSession
from archiver.logins.links import harm_of
from archiver.logins.login import Login
from archiver.logins.session import Session
from archiver.web.link import IMAGE, Link
from archiver.web.urls import host_of

MAX_HARMFUL = 10_000


class Sessions:
    def __init__(self, logins: Iterable[Login]) -> None:
        self._logins: dict[str, list[Login]] = {}
        for login in sorted(logins, key=lambda login: -len(login.site)):
            self._logins.setdefault(host_of(login.site), []).append(login)
        self._sessions: dict[str, Session] = {}

    def __bool__(self) -> bool:
        return bool(self._logins)

    def of(self, url: str) -> Session | None:
        """Outside a login's folder its cookies still go along, as they would in a browser."""
        logins = [login for login in self._logins.get(host_of(url), ()) if login.is_at_site(url)]
        if not logins:
            return None
        login = next((login for login in logins if login.covers(url)), logins[-1])
        if login.site not in self._sessions:
            kind = HttpSession if login.password and not login.form else CookieSession
            self._sessions[login.site] = kind(login)
        return self._sessions[login.site]

    def hold_harmful(self, leads: Iterable[Entry], links: Iterable[Link]) -> None:
        """Give a reason to the leads that would log out or change something."""
        for link in links:
            session = self.of(link.url) if link.text and link.kind != IMAGE else None
            if session and (harm := harm_of(link.url, link.text, is_page=False)) and not harm_of(link.url):
                if len(session.harmful) >= MAX_HARMFUL:
                    del session.harmful[next(iter(session.harmful))]
                session.harmful[link.url] = harm
        for lead in leads:
            if not lead.reason and (session := self.of(lead.url)):
                lead.reason = session.harmful.get(lead.url) or harm_of(lead.url, is_page=lead.role == PAGE)
