from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from archiver.collection.layout import Collection
from archiver.seeds import Seed
from archiver.ui.sites.choices import OPTION_CHOICES
from archiver.web.urls import host_of

PATTERNS = ("exclude", "not_traps")
SEED_OPTIONS = (
    *("scope", "max_pages", "max_bytes", "max_depth", "extra_hops", "delay"),
    *PATTERNS,
    *("robots", "render", "frequency", "category"),
)


class KnownCollection(models.Model):
    """A collection on disk, which the app has found or made."""

    name = models.CharField(_("name"), max_length=100)
    path = models.TextField(unique=True, editable=False)  # from the served folder, so that this can be moved
    problem = models.TextField(default="", db_default="", editable=False)  # why it cannot be opened
    jobs = models.TextField(default="", db_default="", editable=False)  # that schedule.toml has for its sites
    has_register = models.BooleanField(default=False, db_default=False, editable=False)  # filled once

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{reverse('sites:list')}?collection={self.pk}"

    @property
    def root(self) -> Path:
        return settings.FOLDER / self.path

    def open(self) -> Collection:
        return Collection.open(self.root)


class Permission(models.TextChoices):
    NOT_NEEDED = "", _("Not needed, or not recorded")
    NOTIFIED = "notified", _("The owner was given notice")
    ASKED = "asked", _("Asked, but no answer yet")
    GRANTED = "granted", _("Permission given")
    REFUSED = "refused", _("Permission refused")


class Sites(models.QuerySet["Site"]):
    def harvestable(self) -> Self:
        return self.exclude(permission=Permission.REFUSED)


class Site(models.Model):
    """A seed, with the columns of a seed list and its rights. An empty value means the default."""

    collection = models.ForeignKey(
        KnownCollection, models.CASCADE, related_name="sites", verbose_name=_("collection")
    )
    url = models.TextField(_("address"))  # as a crawl's log and summary name the seed
    bare = models.BooleanField(default=False, editable=False)
    name = models.CharField(_("name"), max_length=200, blank=True)
    category = models.CharField(_("category"), max_length=200, blank=True)
    notes = models.TextField(_("notes"), blank=True)
    metadata = models.JSONField(default=dict, editable=False)  # the other columns of its spreadsheet

    scope = models.CharField(_("scope"), max_length=10, choices=OPTION_CHOICES["scope"], blank=True)
    max_pages = models.PositiveBigIntegerField(_("most pages"), null=True, blank=True)
    max_bytes = models.PositiveBigIntegerField(_("most data"), null=True, blank=True)
    max_depth = models.PositiveIntegerField(_("most clicks from the address"), null=True, blank=True)
    extra_hops = models.PositiveIntegerField(_("clicks beyond the scope"), null=True, blank=True)
    delay = models.FloatField(_("seconds between requests"), null=True, blank=True)
    exclude = models.TextField(_("leave out"), blank=True)  # a pattern on each line
    not_traps = models.TextField(_("not traps"), blank=True, default="", db_default="")
    robots = models.CharField(_("robots.txt"), max_length=10, choices=OPTION_CHOICES["robots"], blank=True)
    render = models.CharField(_("use a browser"), max_length=10, choices=OPTION_CHOICES["render"], blank=True)
    frequency = models.CharField(
        _("frequency"), max_length=50, choices=OPTION_CHOICES["frequency"], blank=True
    )

    permission = models.CharField(_("permission"), max_length=10, choices=Permission, blank=True)
    permission_date = models.DateField(_("date of the notice or answer"), null=True, blank=True)
    permission_note = models.TextField(_("note on the permission"), blank=True, db_default="", default="")
    embargo_until = models.DateField(_("embargo until"), null=True, blank=True)
    reading_room_only = models.BooleanField(_("reading room only"), default=False)

    objects = Sites.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "url"], name="one_site_for_an_address")]

    def __str__(self) -> str:
        return self.name or self.readable_url

    def get_absolute_url(self) -> str:
        return reverse("sites:site", args=[self.pk])

    @property
    def readable_url(self) -> str:
        """With its host's accents."""
        if "xn--" in self.url:
            with suppress(UnicodeError):
                return self.url.replace(host := host_of(self.url), host.encode().decode("idna"), 1)
        return self.url

    @property
    def address(self) -> str:
        """As it was written. Without a scheme, a harvest tries https and then http."""
        return self.url.removeprefix("https://") if self.bare else self.url

    def seed(self) -> Seed:
        options: dict[str, Any] = {name: getattr(self, name) for name in SEED_OPTIONS}
        options = {name: value for name, value in options.items() if value != ""}
        options |= {name: tuple(getattr(self, name).split()) for name in PATTERNS}
        return Seed(self.url, bare=self.bare, metadata=self.metadata, **options)


class FormerAddress(models.Model):
    """What a site covered before it was changed, moved or removed. Its rights still hold there."""

    collection = models.ForeignKey(KnownCollection, models.CASCADE, related_name="former_addresses")
    url = models.TextField()
    bare = models.BooleanField()
    scope = models.CharField(max_length=10)
    site = models.ForeignKey(Site, models.CASCADE, null=True, related_name="former_addresses")

    # Only without a site: the rights that it had when it was removed.
    permission = models.CharField(
        _("permission"), max_length=10, choices=Permission, db_default="", default=""
    )
    embargo_until = models.DateField(_("embargo until"), null=True)
    reading_room_only = models.BooleanField(_("reading room only"), default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["site", "collection", "url", "scope"], name="one_former_address")
        ]

    def __str__(self) -> str:
        return self.url


class Upload(models.Model):
    """A list as it was read, until its curator has seen the preview."""

    collection = models.ForeignKey(KnownCollection, models.CASCADE)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    time = models.DateTimeField(auto_now_add=True)
    name = models.TextField()  # of the file; empty for pasted addresses
    reading = models.JSONField()
