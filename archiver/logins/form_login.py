"""The requests that fill in a site's login form."""

from collections.abc import Callable, Generator
from typing import TypeVar

from archiver.logins.forms import Form
from archiver.logins.links import harm_of
from archiver.logins.login import Login
from archiver.logins.page import Page
from archiver.logins.session import Step
from archiver.web.cookies import Cookie
from archiver.web.urls import origin_of

T = TypeVar("T")
Steps = Generator[Step, Page, T]

MAX_HOPS = 10  # redirects, and new tries at a busy server
_USE_COOKIES = "Log in with your browser, and give its cookies"


class LoginError(Exception):
    """Its text says why, and holds nothing that the site sent but an origin."""


class RefusedError(LoginError):
    """Another try may help, as when the form's token had just expired."""


def log_in(login: Login, jar: list[Cookie], count_attempt: Callable[[], None]) -> Steps[tuple[Form, bool]]:
    """Returns the form, and whether there is evidence that the login has worked."""
    page = yield from follow(login, Step(login.form))
    form = _form_of(login, page)
    count_attempt()
    asked = {form.password_field}
    if not form.password_field:
        page = yield from follow(login, _submission(login, page, form))
        if not (form := _form_of(login, page)).password_field:
            raise RefusedError("the site does not take the username")
        asked.add(form.password_field)
    before = _values(jar)
    step = _submission(login, page, form)
    page = answer = yield step
    has_new_cookie = bool(_values(jar) - before)
    if answer.status in (307, 308):
        raise LoginError("the site passes the password on to another address")
    if answer.status >= 400:
        raise RefusedError(f"the site answers the username and password with status {answer.status}")
    if answer.redirect and login.is_at_site(answer.redirect):
        page = yield from follow(login, Step(answer.redirect, referer=step.referer))
    if page.offers_logout:
        return form, True
    if (page.form and page.form.password_field in asked) or page.complains:
        raise RefusedError("the site does not take the username and password, or asks for more than those")
    return form, has_new_cookie and not page.offers_login


def follow(login: Login, step: Step) -> Steps[Page]:
    """Along the redirects that stay on the site."""
    page = yield step
    for _ in range(MAX_HOPS):
        if step.body is None and (page.status >= 500 or page.status == 429):
            page = yield step
        elif page.redirect and login.is_at_site(page.redirect) and not harm_of(page.redirect, is_page=False):
            page = yield (step := Step(page.redirect, referer=step.referer))
        else:
            break
    return page


def _form_of(login: Login, page: Page) -> Form:
    if page.redirect and not login.is_at_site(page.redirect):
        raise LoginError(
            f"its form has moved to {origin_of(page.redirect)}, where the password does not go. "
            "If that is the same site, give that address. If not, use the cookies from your browser"
        )
    if page.form:
        return page.form
    if page.status >= 300:
        raise LoginError(f"the form's page gives status {page.status}")
    raise LoginError(f"the form's page has no login form, or scripts build it. {_USE_COOKIES}")


def _submission(login: Login, page: Page, form: Form) -> Step:
    action = form.action
    if not (action and form.is_post):
        raise LoginError(f"its form needs scripts, or would put the password in an address. {_USE_COOKIES}")
    if not login.is_at_site(action) or (page.url.startswith("https:") and action.startswith("http:")):
        raise LoginError(f"its form would send the password to {origin_of(action)}. {_USE_COOKIES}")
    return Step(action, form.filled(login.username, login.password), page.url)


def _values(jar: list[Cookie]) -> set[tuple[str, str]]:
    return {(cookie["name"], cookie["value"]) for cookie in jar}
