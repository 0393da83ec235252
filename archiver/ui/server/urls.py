"""Each app has its own addresses."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import include, path
from django.views.i18n import set_language

from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, public, requires


@requires(Role.READER)
def home(request: Request) -> HttpResponse:
    return redirect("sites:list" if request.user.is_curator else "access:search")


handler400 = "archiver.ui.base.failures.bad_request"
handler403 = "archiver.ui.base.failures.forbidden"
handler404 = "archiver.ui.base.failures.not_found"
handler500 = "archiver.ui.base.failures.server_error"

urlpatterns = [
    path("", home, name="home"),
    path("language/", public(set_language), name="language"),
    *(
        path("", include((f"archiver.ui.{app}.urls", app)))
        for app in ("accounts", "sites", "harvests", "launch", "replay", "review", "access", "notifications")
    ),
]
