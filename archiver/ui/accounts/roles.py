"""Every view names the least role that may use it. One that names none is open to nobody."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from archiver.ui.accounts.models import Role, User

View = TypeVar("View", bound=Callable[..., Any])

_ANYONE = 0
_NOBODY = max(Role) + 1


class Request(HttpRequest):
    """Of a view that requires a role."""

    user: User
    htmx: HtmxDetails


def requires(role: int) -> Callable[[View], View]:
    def mark(view: View) -> View:
        vars(view)["least_role"] = role
        return view

    return mark


def public(view: View) -> View:
    return requires(_ANYONE)(view)


class RoleMiddleware(MiddlewareMixin):
    def process_view(self, request: Request, view: View, *_: object) -> HttpResponse | None:
        least = getattr(view, "least_role", _NOBODY)
        if least == _ANYONE:
            return None
        if not request.user.is_authenticated:
            return HttpResponseClientRefresh() if request.htmx else redirect_to_login(request.get_full_path())
        if request.user.role < least:
            raise PermissionDenied
        return None
