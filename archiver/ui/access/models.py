from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from archiver.ui.sites.models import KnownCollection

KEPT = timedelta(days=7)  # a download, after it is made


class IndexProblem(models.Model):
    """Why a collection's search index cannot be brought up to date."""

    collection = models.OneToOneField(KnownCollection, models.CASCADE, related_name="+")
    text = models.TextField()


class TakedownRecord(models.Model):
    """Who made an entry, and why. The list decides what is hidden. Bags carry it, so it gets no reasons."""

    collection = models.ForeignKey(KnownCollection, models.CASCADE, related_name="+")
    entry = models.TextField()
    reason = models.TextField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    time = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["collection", "entry"], name="one_record_for_an_entry")
        ]


class Format(models.TextChoices):
    WACZ = "wacz", _("WACZ")
    BAG = "bag", _("Bag")


class Progress(models.TextChoices):
    WAITING = "waiting", _("In the queue")
    MAKING = "making", _("Being made")
    READY = "ready", _("Ready")
    FAILED = "failed", _("Failed")
    OUTDATED = "outdated", _("Withdrawn")
    EXPIRED = "expired", _("Expired")


UNDER_WAY = (Progress.WAITING, Progress.MAKING)


class Download(models.Model):
    collection = models.ForeignKey(KnownCollection, models.CASCADE, related_name="+")
    crawls = models.JSONField(default=list)  # none stands for all, as with seeds
    seeds = models.JSONField(default=list)
    title = models.TextField()
    format = models.CharField(max_length=4, choices=Format)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    asked = models.DateTimeField(auto_now_add=True)

    state = models.CharField(max_length=10, choices=Progress, default=Progress.WAITING)
    made = models.DateTimeField(null=True)
    size = models.BigIntegerField(null=True)
    problem = models.TextField(blank=True)
    notes = models.JSONField(default=list)
    hidden = models.JSONField(default=list)  # the takedown keys that it was made with

    class Meta:
        ordering = ["-asked"]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def home() -> Path:
        return settings.FOLDER / "var" / "downloads"

    @property
    def name(self) -> str:
        stem = slugify(self.title.rpartition("://")[2].replace(".", " ").replace("/", " "))[:80] or "archive"
        return stem + (".wacz" if self.format == Format.WACZ else ".zip")

    @property
    def path(self) -> Path:
        return self.home() / str(self.pk) / self.name

    @property
    def expires(self) -> datetime | None:
        return self.made and self.made + KEPT
