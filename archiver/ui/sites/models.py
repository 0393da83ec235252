from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from archiver.collection.layout import Collection


class KnownCollection(models.Model):
    """A collection on disk, which the app has found or made."""

    name = models.CharField(_("name"), max_length=100)
    path = models.TextField(unique=True, editable=False)  # from the served folder, so that this can be moved

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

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


class Site(models.Model):
    """A seed, with the columns of a seed list and its rights. An empty value means the default."""

    collection = models.ForeignKey(KnownCollection, models.CASCADE, related_name="sites")
    url = models.TextField(_("address"))  # as a crawl's log and summary name the seed
    bare = models.BooleanField(default=False, editable=False)
    name = models.CharField(_("name"), max_length=200, blank=True)
    category = models.CharField(_("category"), max_length=200, blank=True)
    notes = models.TextField(_("notes"), blank=True)
    metadata = models.JSONField(default=dict, editable=False)  # the other columns of its spreadsheet

    scope = models.CharField(_("scope"), max_length=10, blank=True)
    max_pages = models.PositiveBigIntegerField(_("most pages"), null=True, blank=True)
    max_bytes = models.PositiveBigIntegerField(_("most data"), null=True, blank=True)
    max_depth = models.PositiveIntegerField(_("most clicks from the address"), null=True, blank=True)
    extra_hops = models.PositiveIntegerField(_("clicks beyond the scope"), null=True, blank=True)
    delay = models.FloatField(_("seconds between requests"), null=True, blank=True)
    exclude = models.TextField(_("leave out"), blank=True)  # a pattern on each line
    robots = models.CharField(_("robots.txt"), max_length=10, blank=True)
    render = models.CharField(_("use a browser"), max_length=10, blank=True)
    frequency = models.CharField(_("frequency"), max_length=50, blank=True)

    permission = models.CharField(_("permission"), max_length=10, choices=Permission, blank=True)
    embargo_until = models.DateField(_("embargo until"), null=True, blank=True)
    reading_room_only = models.BooleanField(_("reading room only"), default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "url"], name="one_site_for_an_address")]

    def __str__(self) -> str:
        return self.name or self.url
