"""The administrator's pages for users."""

from django.contrib import auth, messages
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from archiver.ui.accounts import audit
from archiver.ui.accounts.forms import UserForm
from archiver.ui.accounts.invitations import link_for
from archiver.ui.accounts.models import Role, User
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.paging import page_of


@requires(Role.ADMINISTRATOR)
def users(request: Request) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    rows = User.objects.filter(username__icontains=query).order_by("-is_active", Lower("username"))
    return render(request, "accounts/users.html", {"page": page_of(request, rows), "query": query})


@requires(Role.ADMINISTRATOR)
@transaction.atomic
def invite(request: Request) -> HttpResponse:
    form = UserForm(request.POST or None)
    if form.is_valid():
        form.instance.set_unusable_password()
        user = form.save()
        audit.record(request.user, gettext_noop("Invited a user"), user, role=user.role)
        return _show_link(request, user)
    return render(request, "accounts/invite.html", {"form": form})


@requires(Role.ADMINISTRATOR)
@transaction.atomic
def user(request: Request, pk: int) -> HttpResponse:
    shown = get_object_or_404(User, pk=pk)
    form = UserForm(request.POST or None, instance=User.objects.get(pk=pk))
    if form.is_valid():
        if "role" in form.changed_data and not form.instance.is_administrator and _is_last(shown):
            form.add_error("role", _last_administrator())
        else:
            form.save_changes(request.user, gettext_noop("Changed a user"))
            messages.success(request, _("The changes are saved."))
            has_stepped_down = shown == request.user and not form.instance.is_administrator
            return redirect("home" if has_stepped_down else "accounts:users")
    link = request.session.pop(f"link-{pk}", None)
    return render(request, "accounts/user.html", {"shown": shown, "form": form, "link": link})


@requires(Role.ADMINISTRATOR)
@require_POST
@transaction.atomic
def new_link(request: Request, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk, is_active=True)
    audit.record(request.user, gettext_noop("Made a password link"), user)
    return _show_link(request, user)


@requires(Role.ADMINISTRATOR)
@require_POST
@transaction.atomic
def switch(request: Request, pk: int) -> HttpResponse:
    user, is_on = get_object_or_404(User, pk=pk), request.POST.get("to") == "on"
    if not is_on and _is_last(user):
        messages.error(request, _last_administrator())
    elif is_on != user.is_active:
        user.is_active = is_on
        user.save()
        _end_sessions(user)
        action = gettext_noop("Switched a user on") if is_on else gettext_noop("Switched a user off")
        audit.record(request.user, action, user)
    return redirect("accounts:user", pk)


def _show_link(request: Request, user: User) -> HttpResponse:
    request.session[f"link-{user.pk}"] = link_for(user)
    return redirect("accounts:user", user.pk)


def _end_sessions(user: User) -> None:
    """Or they would work again when the user is switched on."""
    for session in Session.objects.all():
        if session.get_decoded().get(auth.SESSION_KEY) == str(user.pk):
            session.delete()


def _is_last(user: User) -> bool:
    return not User.objects.has_administrator(besides=user)


def _last_administrator() -> str:
    return _("This is the only administrator who can log in. Make someone else an administrator first.")
