import secrets
from pathlib import Path

from django.conf import settings
from django.db import models

from archiver.ui.harvests.models import Harvest
from archiver.ui.sites.models import KnownCollection


def new_name() -> str:
    return f"app-{secrets.token_hex(8)}"


class Launches(models.Manager["Launch"]):
    def under_way(self) -> "Launch | None":
        """As `harvest.launches.under_way`, in a template."""
        return self.filter(is_open=True).first()


class Launch(models.Model):
    """One job for the timer: it starts, continues or patches a harvest. It is deleted when that has run."""

    harvest = models.ForeignKey(Harvest, models.CASCADE, related_name="launches")
    name = models.TextField(unique=True, default=new_name)
    crawl = models.TextField()  # the harvest's, or its patch's
    spider = models.TextField()
    arguments = models.JSONField(default=dict)
    files = models.JSONField(default=dict)  # the arguments that name a file in `folder`
    settings = models.JSONField(default=dict)
    lane = models.TextField()  # only so many of one lane run at once
    fingerprint = models.TextField(blank=True)  # the same for a request that is sent twice

    state_before = models.TextField(blank=True)  # the harvest's
    runs_before = models.PositiveIntegerField(default=0)  # the crawl's
    stops_before = models.PositiveIntegerField(default=0)

    admitted = models.DateTimeField(null=True)  # when it was handed to the timer
    is_cancelled = models.BooleanField(default=False)
    is_discarded = models.BooleanField(default=False)  # a trial that goes once it has stopped
    is_open = models.BooleanField(default=True)  # a closed one is kept if its crawl never began

    objects = Launches()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.crawl

    @property
    def folder(self) -> Path:
        return inputs_folder() / self.name

    @property
    def crawl_folder(self) -> Path:
        return self.harvest.root / "crawls" / self.crawl

    @property
    def is_patch(self) -> bool:
        return self.spider == "patch"


class Round(models.Model):
    """How far the harvests of a collection's sites of one frequency have come."""

    collection = models.ForeignKey(KnownCollection, models.CASCADE, related_name="+")
    frequency = models.TextField()
    since = models.FloatField()  # occurrences up to this moment are dealt with
    harvest = models.ForeignKey(Harvest, models.SET_NULL, null=True, related_name="+")  # the latest

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "frequency"], name="one_round")]

    def __str__(self) -> str:
        return f"{self.collection}: {self.frequency}"


def inputs_folder() -> Path:
    return Path(settings.FOLDER, "var", "launches")
