"""Refuses a request that is for another host name, or too large, before any page sees it."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render

from archiver.ui.base.headers import Handler


def one_address(answer: Handler) -> Handler:
    """Whoever types another of this machine's names is sent on, since logins and forms hold for one name."""
    own = urlsplit(settings.ORIGIN).netloc

    def check(request: HttpRequest) -> HttpResponse:
        if request.headers.get("Host", "").lower() == own:
            return answer(request)
        if not request.is_secure():
            return HttpResponseRedirect(settings.ORIGIN + request.get_full_path())
        advice = f"This archive is at {settings.ORIGIN}/. Its proxy must pass on the Host header."
        return HttpResponse(advice, "text/plain", 421)  # a redirect would come back here

    return check


def limited_size(answer: Handler) -> Handler:
    def check(request: HttpRequest) -> HttpResponse:
        is_upload = request.content_type == "multipart/form-data"
        most = settings.MAX_UPLOAD if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if int(request.META.get("CONTENT_LENGTH") or 0) > most:
            return render(request, "accounts/too_large.html", {"most": most}, status=413)
        return answer(request)

    return check
