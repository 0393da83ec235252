from django.contrib.auth.models import AbstractBaseUser, BaseUserManager
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils.translation import gettext_lazy as _


class Role(models.IntegerChoices):
    """Each may do all that the one before it may."""

    READER = 1, _("Reader")
    CURATOR = 2, _("Curator")
    ADMINISTRATOR = 3, _("Administrator")


class Users(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)

    def has_administrator(self, besides: "User | None" = None) -> bool:
        """One who can log in."""
        administrators = self.filter(role=Role.ADMINISTRATOR, is_active=True)
        return any(user.has_usable_password() for user in administrators if user != besides)


class User(AbstractBaseUser):
    """Switched off and never deleted, since the audit trail names it."""

    username = models.CharField(_("user name"), max_length=150, unique=True)
    email = models.EmailField(_("e-mail address"), blank=True)
    role = models.IntegerField(_("role"), choices=Role, default=Role.READER)
    is_active = models.BooleanField(_("may log in"), default=True)

    objects = Users()
    USERNAME_FIELD = "username"

    @property
    def is_curator(self) -> bool:
        return self.role >= Role.CURATOR

    @property
    def is_administrator(self) -> bool:
        return self.role >= Role.ADMINISTRATOR


class AuditEntry(models.Model):
    time = models.DateTimeField(auto_now_add=True, db_index=True)
    user = models.ForeignKey(User, models.PROTECT, null=True)  # none if the app did it by itself
    action = models.TextField()  # in English, and translated when it is shown
    subject = models.TextField()
    subject_key = models.TextField(db_index=True, blank=True)  # such as sites.site:12
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    class Meta:
        ordering = ["-id"]


class FailedLogin(models.Model):
    time = models.DateTimeField(auto_now_add=True, db_index=True)
    account = models.TextField(db_index=True)  # a digest, since people type their password as their name
    client = models.TextField(db_index=True)
    browser = models.TextField(db_index=True, blank=True)  # of one in which this user has logged in before
