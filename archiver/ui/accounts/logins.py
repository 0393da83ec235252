"""Logging in and out, and one's own password."""

import math
from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView, LogoutView
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop, ngettext

from archiver.ui.accounts import audit
from archiver.ui.accounts.forms import ArchiveForm, ChangePasswordForm, NameForm, NewPasswordForm
from archiver.ui.accounts.invitations import Tokens
from archiver.ui.accounts.models import Role, User
from archiver.ui.accounts.roles import Request, public, requires
from archiver.ui.accounts.slowing import Attempt, remember_browser
from archiver.ui.base.models import Installation


class LoginForm(AuthenticationForm):
    error_messages = {"invalid_login": _("The user name or the password is wrong.")}

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        assert self.request
        attempt = Attempt(self.request, self.cleaned_data["username"])
        if wait := attempt.begin():
            raise ValidationError(_too_many(wait), "slowed")
        cleaned = super().clean()
        attempt.succeed()
        return cleaned


def _too_many(seconds: int) -> str:
    minutes = math.ceil(seconds / 60)
    return ngettext(
        "Too many logins have failed. Try again in %(minutes)d minute.",
        "Too many logins have failed. Try again in %(minutes)d minutes.",
        minutes,
    ) % {"minutes": minutes}


class Login(LoginView):
    form_class = LoginForm
    template_name = "accounts/login.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        is_new = not User.objects.has_administrator()
        return super().get_context_data(**context) | {
            "title": _("Log in"),
            "submit": _("Log in"),
            "is_new": is_new,
        }

    def form_valid(self, form: Any) -> HttpResponse:
        return remember_browser(super().form_valid(form), form.get_user())

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "slowed"):
            response.status_code = 429
        return response


login = public(Login.as_view())
logout = public(LogoutView.as_view(next_page="accounts:login"))


def _invited(pk: int, token: str) -> User | None:
    user = User.objects.filter(pk=pk, is_active=True).first()
    return user if Tokens().check_token(user, token) else None


def _spent(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/spent_link.html", status=404)


@public
def welcome(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    """The first administrator also chooses a name, and names the archive."""
    if not (user := _invited(pk, token)):
        return _spent(request)
    data = request.POST or None
    password = NewPasswordForm(user, data)
    name, archive = NameForm(data, instance=user), ArchiveForm(data, instance=Installation.get())
    is_first = user.is_administrator and not User.objects.has_administrator()
    forms = [name, password, archive] if is_first else [password]
    if all([form.is_valid() for form in forms]):  # noqa: C419, so that each form has its errors
        password.save(commit=False)  # slow, so outside the transaction
        with transaction.atomic():
            if not _invited(pk, token):
                return _spent(request)
            user.save(update_fields=["username", "password"])
            audit.record(user, gettext_noop("Chose a password"), user)
            if is_first:
                archive.save_changes(user, gettext_noop("Changed the settings"))
        auth.login(request, user)
        return remember_browser(redirect("home"), user)
    context = {"invited": user, "password": password, "name": name, "archive": archive, "is_first": is_first}
    return render(request, "accounts/welcome.html", context)


@requires(Role.READER)
def account(request: Request) -> HttpResponse:
    user = request.user
    form = ChangePasswordForm(user, request.POST or None)
    if form.is_bound:  # whoever finds a browser logged in must not guess freely either
        attempt = Attempt(request, user.username)
        if wait := attempt.begin():
            messages.error(request, _too_many(wait))
            return redirect("accounts:account")
        if not form.has_error("old_password"):
            attempt.succeed()
    if form.is_valid():
        form.save(commit=False)
        with transaction.atomic():
            user.save(update_fields=["password"])
            audit.record(user, gettext_noop("Chose a password"), user)
        auth.update_session_auth_hash(request, user)
        messages.success(request, _("Your password is changed. You are logged out in all other browsers."))
        return redirect("accounts:account")
    return render(request, "accounts/account.html", {"form": form})
