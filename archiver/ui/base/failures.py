"""What a visitor sees when a page cannot be given."""

import logging
import sqlite3

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from archiver.errors import ArchiverError, is_disk_full, message_of
from archiver.terminal import printable
from archiver.ui.base.sentences import said

logger = logging.getLogger(__name__)


class FailureMiddleware(MiddlewareMixin):
    """A failure that someone can act on becomes a message, in whichever view it happens."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if _is_out_of_space(error):  # no redirect, so that reloading sends the form again
            advice = _("The server's disk is full. Ask its administrator to free some space, and try again.")
            return _page(request, 507, _("That could not be done"), advice)
        if not isinstance(error, ArchiverError | PermissionError | FileNotFoundError):
            return None
        if not getattr(request.user, "is_curator", False):  # the cause may name the server's files
            logger.error("%s: %s", printable(request.path), printable(message_of(error)))
            return server_error(request)
        reason, back = said(_as_sentence(message_of(error))), _way_back(request)
        if request.method != "POST" or not back:
            return _page(request, 409, _("That could not be done"), reason)
        messages.error(request, reason)
        return HttpResponseClientRefresh() if "HX-Request" in request.headers else redirect(back)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = _("The address or the form is not one that this app can read, or it is too large.")
    return _plain_page(400, _("That request was not understood"), advice)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = str(exception) or _("Your account may not use this page. An administrator can change that.")
    return _page(request, 403, _("You have no access to this"), advice)


def expired_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = _("Nothing was changed. Open the form again and send it once more. Cookies must be allowed.")
    return _page(request, 403, _("This form has expired"), advice)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = _("The address may be mistyped, or what it showed has been removed.")
    return _page(request, 404, _("There is no such page"), advice)


def server_error(request: HttpRequest) -> HttpResponse:
    advice = _("Try again. If it keeps happening, tell the administrator: the app's log has the cause.")
    return _plain_page(500, _("Something went wrong"), advice)


def _page(request: HttpRequest, status: int, title: str, advice: str) -> HttpResponse:
    context = {"title": title, "advice": advice, "back": _way_back(request)}
    return render(request, "base/failure.html", context, status=status)


def _plain_page(status: int, title: str, advice: str) -> HttpResponse:
    """Needs no session and no database, which may be what failed."""
    context = {"title": title, "advice": advice, "is_plain": True}
    return HttpResponse(render_to_string("base/failure.html", context), status=status)


def _way_back(request: HttpRequest) -> str:
    address = request.headers.get("Referer", "")
    return address if url_has_allowed_host_and_scheme(address, request.get_host()) else ""


def _is_out_of_space(error: Exception) -> bool:
    return is_disk_full(error) or getattr(error.__cause__, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL


def _as_sentence(text: str) -> str:
    """A message for a terminal has no capital and no full stop. An address at its start keeps its case."""
    first = text.partition(" ")[0]
    return (text[:1].upper() + text[1:] if first.isalpha() else text) + "." * text[-1:].isalpha()
