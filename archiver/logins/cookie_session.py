"""A site that knows its members by a cookie, from its login form or from the curator's browser.

A response that looks like an outsider's is not kept. The session is checked first, or made anew, and the
response that comes straight after that is what a member gets.
"""

import time
from enum import Enum, auto
from urllib.parse import parse_qsl, unquote

from archiver.frontier import keys
from archiver.frontier.entry import PAGE, ROBOTS, Entry
from archiver.logins.form_login import Entrance, LoginError, RefusedError, Steps, follow, log_in
from archiver.logins.links import is_detour, is_login
from archiver.logins.login import Login
from archiver.logins.page import Page
from archiver.logins.session import Outcome, Session, Step
from archiver.web.urls import target_of

MAX_ATTEMPTS = 2  # in a row, without evidence that the password is right
_EXPIRED = "they seem to have expired. Log in with your browser, and save them again"


class Sign(Enum):
    WALL = auto()  # the site turns us away, or shows its form
    OUTSIDER = auto()  # in place of the logout link that others have: a login link, or "not found"
    HINT = auto()  # it only lacks that link, or only has a login link


class CookieSession(Session):
    def __init__(self, login: Login) -> None:
        super().__init__(login)
        self._steps: Steps[None] | None = None
        self._step: Step | None = None
        self._needs_check = bool(login.form)
        self._is_checked = False  # no URL has been fetched since
        self._has_worked = False
        self._attempts = 0
        self._witness = ""  # a page that has a logout link while the session lasts
        self._doubted = ""  # the URL that caused the check
        self._entrance = Entrance()
        self._false_alarms = self._to_ignore = 0
        if not login.form and all(0 < (cookie["expires"] or 0) < time.time() for cookie in self.jar):
            self.fail(_EXPIRED)

    def next_step(self) -> Step | None:
        if self._needs_check and not self._step:  # also after a step that got no response
            self._steps = self._check()
            self._advance(None)
        step, self._step = self._step, None
        return step

    def stepped(self, page: Page) -> None:
        self._advance(page)

    def judge(self, entry: Entry, page: Page) -> Outcome:
        if entry.role == ROBOTS:
            return Outcome.KEEP
        is_checked, self._is_checked = self._is_checked, False
        is_page = entry.role == PAGE and not entry.is_guess
        sign = self._sign_in(page, is_page)
        if is_page and page.status == 200 and self._offers_logout(page):
            self._witness = self._witness or page.url
            self._has_worked, self._attempts, self._false_alarms, self._to_ignore = True, 0, 0, 0
        elif not sign and is_checked and page.url == self._doubted:
            self._has_worked, self._attempts = True, 0
        if not sign or (entry.has(keys.REFUSED) and page.status in (401, 403)):  # checked at its first try
            return Outcome.KEEP
        if (
            sign is Sign.HINT and is_checked
        ):  # part of a site may always look so, and is checked less and less
            self._false_alarms += 1
            self._to_ignore = 2**self._false_alarms
        elif sign is Sign.HINT and self._to_ignore:
            self._to_ignore -= 1
        elif not is_checked and (self._witness or (self.login.form and self._attempts < MAX_ATTEMPTS)):
            self._needs_check, self._doubted = True, page.url
            return Outcome.AGAIN
        return self._judge_finally(entry, sign)

    def _judge_finally(self, entry: Entry, sign: Sign) -> Outcome:
        if sign is Sign.WALL and (not self._has_worked or (entry.is_seed and not self._witness)):
            if not entry.is_guess:
                self.warn("the site still asks for a login" if self.login.form else _EXPIRED)
            return Outcome.HOLD
        if not self._has_worked:
            self.warn("the site shows a link to log in, and none to log out")
            return Outcome.UNCONFIRMED
        return Outcome.KEEP

    def _offers_logout(self, page: Page) -> bool:
        return self._entrance.is_logout_for_members and page.offers_logout

    def _sign_in(self, page: Page, is_page: bool) -> Sign | None:
        if self._offers_logout(page) or (is_login(page.url) and page.status < 400):
            return None
        if page.status in (401, 403) or (page.redirect and self._is_form(page.redirect)):
            return Sign.WALL
        if page.redirect and is_page and is_detour(page.url, page.redirect):
            return Sign.WALL
        if page.status in (302, 303, 307) and is_page and self._witness:
            return Sign.HINT
        if (form := page.form) and form.password_field:
            is_ours = (
                form.password_field == self._entrance.password_field if self.login.form else form.name_field
            )
            if is_ours:
                return Sign.WALL
        if not (is_page and page.is_html) or page.redirect or page.status >= 500:
            return None
        if self._witness:
            return Sign.OUTSIDER if page.offers_login or page.status == 404 else Sign.HINT
        return Sign.HINT if page.offers_login else None

    def _is_form(self, url: str) -> bool:
        if is_login(url) or not self.login.form:
            return is_login(url)
        (path, _, query), (own_path, _, own_query) = (
            target_of(u).partition("?") for u in (url, self.login.form)
        )
        return unquote(path) == unquote(own_path) and set(parse_qsl(own_query)) <= set(parse_qsl(query))

    def _advance(self, page: Page | None) -> None:
        assert self._steps
        try:
            self._step = self._steps.send(page) if page else next(self._steps)
        except StopIteration:
            self._needs_check, self._is_checked = False, True
        except LoginError as error:
            self._needs_check = False
            self.fail(str(error))

    def _check(self) -> Steps[None]:
        if self._witness:
            if (yield from follow(self.login, Step(self._witness))).offers_logout:
                return
            self._witness = ""
        if not self.login.form:
            raise LoginError(_EXPIRED)
        failure: LoginError = LoginError("the site does not answer the form")
        while self._attempts < MAX_ATTEMPTS:
            self.jar[:] = [cookie.copy() for cookie in self.login.cookies]
            try:
                yield from self._log_in()
                return
            except RefusedError as error:
                failure = error
        raise failure

    def _log_in(self) -> Steps[None]:
        def count() -> None:
            self._attempts += 1

        self._entrance = yield from log_in(self.login, self.jar, count)
        self._has_worked = self._entrance.has_worked
        if self._has_worked:
            self._attempts = 0
