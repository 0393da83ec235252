"""Logging in and out."""

from django.contrib import auth
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.tokens import default_token_generator
from django.contrib.auth.views import LoginView, LogoutView
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from archiver.ui.accounts import audit
from archiver.ui.accounts.models import User
from archiver.ui.accounts.roles import public

FORM_PAGE = "base/form_page.html"

login = public(
    LoginView.as_view(template_name=FORM_PAGE, extra_context={"title": _("Log in"), "submit": _("Log in")})
)
logout = public(LogoutView.as_view(next_page="accounts:login"))


@public
def welcome(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    user = get_object_or_404(User, pk=pk, is_active=True)
    if not default_token_generator.check_token(user, token):
        raise Http404
    form = SetPasswordForm(user, request.POST or None)
    if form.is_valid():
        auth.login(request, form.save())
        audit.record(user, gettext_noop("Chose a password"), user)
        return redirect("home")
    return render(request, FORM_PAGE, {"title": _("Choose a password"), "form": form, "submit": _("Save")})
