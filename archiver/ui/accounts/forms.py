"""The forms for passwords, users and the archive's settings."""

import re
import zoneinfo
from typing import Any

from django import forms
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UsernameField
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from archiver.ui.accounts import audit
from archiver.ui.accounts.models import Role, User
from archiver.ui.base.models import Installation, networks_in

CONTACT = re.compile(r"https?://[\w-]+(\.[\w-]+)+(:\d+)?(/[!-~]*)?|[\w.+'-]+@[\w-]+(\.[\w-]+)+", re.ASCII)


class NewPasswordForm(SetPasswordForm):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        first, second = self.fields["new_password1"], self.fields["new_password2"]
        first.help_text = _("At least 12 characters. A few unrelated words make a good password.")
        second.label, second.help_text = _("The new password again"), ""


class ChangePasswordForm(NewPasswordForm, PasswordChangeForm):
    pass


class ChangesForm(forms.ModelForm):
    """Saves only what was changed on the page, so that it does not undo what another has saved meanwhile."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for field in self.fields.values():
            field.show_hidden_initial = True

    def save_changes(self, user: User, action: str) -> None:
        names = [name for name in self.changed_data if self.initial[name] != self.cleaned_data[name]]
        if names:
            self.instance.save(update_fields=names)
            changes = {name: [self.initial[name], self.cleaned_data[name]] for name in names}
            audit.record(user, action, self.instance, **changes)


class NameForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["username"]
        field_classes = {"username": UsernameField}

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=name).exclude(pk=self.instance.pk).exists():
            raise ValidationError(_("Another user has this name."))
        return name


class UserForm(ChangesForm, NameForm):
    role = forms.TypedChoiceField(
        label=_("Role"),
        coerce=int,
        widget=forms.RadioSelect,
        choices=[
            (Role.READER.value, _("Reader: searches and browses what is approved")),
            (Role.CURATOR.value, _("Curator: also chooses, harvests, reviews and takes down sites")),
            (Role.ADMINISTRATOR.value, _("Administrator: also manages users and settings")),
        ],
    )

    class Meta(NameForm.Meta):
        fields = ["username", "email", "role"]
        help_texts = {"email": _("You may leave this empty.")}


class ArchiveForm(ChangesForm):
    class Meta:
        model = Installation
        fields = ["name", "contact"]
        help_texts = {
            "name": _("It stands at the top of every page."),
            "contact": _(
                "A web page about your archive, or an e-mail address. "
                "Every site that you harvest is told this, so that its owner can reach you."
            ),
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["name"].required = self.fields["contact"].required = True

    def clean_contact(self) -> str:
        contact: str = self.cleaned_data["contact"]
        if not CONTACT.fullmatch(contact):
            raise ValidationError(
                _("Give a web address that starts with https://, or an e-mail address. Use no accents.")
            )
        return contact


def _time_zones() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(zoneinfo.available_timezones() - {"localtime"})]


class SettingsForm(ArchiveForm):
    time_zone = forms.ChoiceField(
        label=_("Time zone"), choices=_time_zones(), help_text=_("All times are shown in this zone.")
    )

    class Meta(ArchiveForm.Meta):
        fields = ["name", "contact", "time_zone", "reading_room"]
        widgets = {"reading_room": forms.Textarea({"rows": 3, "spellcheck": "false"})}

    def clean_reading_room(self) -> str:
        text: str = self.cleaned_data["reading_room"]
        for word in text.replace(",", " ").split():
            try:
                networks_in(word)
            except ValueError:
                message = _("“%(word)s” is not an address like 192.0.2.7, or a network like 192.0.2.0/24.")
                raise ValidationError(message, params={"word": word}) from None
        return text
