"""The few pages of our own that stand where an archived page would."""

from django.conf import settings
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _


def message(
    title: str, text: str, *, status: int, detail: str = "", retry: int = 0, file: str = ""
) -> HttpResponse:
    context = {"title": title, "text": text, "detail": detail, "retry": retry, "file": file}
    policy = f"default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self' {settings.ORIGIN}"
    page = render_to_string("replay/message.html", context)
    return HttpResponse(page, status=status, headers={"Content-Security-Policy": policy})


def missing() -> HttpResponse:
    """The same for what is withheld, since even its existence may be."""
    text = _("It was not archived, or it cannot be shown here.")
    return message(_("This page is not available"), text, status=404)


def file(address: str) -> HttpResponse:
    return message(
        _("This is a file, not a web page"), _("Download it to open it."), status=200, file=address
    )


def logged_out() -> HttpResponse:
    text = _("Log in to the archive, and open this page again from there.")
    return message(_("You are not logged in"), text, status=403)


def starting() -> HttpResponse:
    text = _("The first time, this can take a few minutes. The page opens by itself.")
    return message(_("Getting ready to show archived pages"), text, status=202, retry=1)


def failed(reason: str) -> HttpResponse:
    text = _("This will be tried again shortly. If it lasts, tell the administrator.")
    return message(_("Archived pages cannot be shown just now"), text, status=503, detail=reason, retry=20)
