"""The requests that fill in a site's login form."""

from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

from archiver.logins.forms import Form
from archiver.logins.links import harm_of, is_administration, is_login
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


class Entrance(NamedTuple):
    """What a login has shown."""

    password_field: str = ""
    has_worked: bool = False  # there is evidence that it has
    is_logout_for_members: bool = True  # or do outsiders get that link too?


def log_in(login: Login, jar: list[Cookie], count_attempt: Callable[[], None]) -> Steps[Entrance]:
    page = yield from follow(login, Step(login.form))
    form, is_telling = _form_of(login, page), not page.offers_logout
    count_attempt()
    asked = {form.password_field}
    if not form.password_field:
        page = yield from follow(login, _submission(login, page, form))
        if not (form := _form_of(login, page)).password_field:
            raise RefusedError("the site does not take the username")
        asked.add(form.password_field)
    before, step = _values(jar), _submission(login, page, form)
    page = yield step
    has_new_cookie = bool(_values(jar) - before)
    if page.status in (307, 308):
        raise LoginError(f"the site asks for the password to be sent on to another address. {_USE_COOKIES}")
    if page.status >= 400:
        raise RefusedError(f"the site answers the username and password with status {page.status}")
    if page.redirect and _may_follow(login, page.redirect):
        page = yield from follow(login, Step(page.redirect, referer=step.referer))
    if is_telling and page.offers_logout:
        return Entrance(form.password_field, has_worked=True)
    if (page.form and page.form.password_field in asked) or page.complains:
        raise RefusedError("the site does not take the username and password, or asks for more than those")
    is_outside = page.status in (401, 403) or (is_telling and page.offers_login)
    return Entrance(form.password_field, has_new_cookie and not is_outside, is_telling)


def follow(login: Login, step: Step) -> Steps[Page]:
    """Along the redirects that stay on the site."""
    page = yield step
    for _ in range(MAX_HOPS):
        if step.body is None and (page.status >= 500 or page.status == 429):
            page = yield step
        elif page.redirect and _may_follow(login, page.redirect):
            page = yield (step := Step(page.redirect, referer=step.referer))
        else:
            break
    return page


def _may_follow(login: Login, url: str) -> bool:
    is_needless = is_administration(url) and not (is_login(url) or is_administration(login.form))
    return login.is_at_site(url) and not (is_needless or harm_of(url, is_page=False))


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
