from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from archiver.ui.sites.models import KnownCollection, Site


class Kind(models.TextChoices):
    SITES = "sites", _("Chosen sites")
    TRIAL = "trial", _("Trial")
    NATIONAL = "national", _("National domain")
    FOCUSED = "focused", _("Topic or event")
    REFRESH = "refresh", _("Refresh")
    IMPORTED = "imported", _("Imported")


class State(models.TextChoices):
    WAITING = "waiting", _("Waiting to start")
    RUNNING = "running", _("Running")
    PAUSED = "paused", _("Paused")
    STOPPED = "stopped", _("Stopped")
    FINISHED = "finished", _("Finished")
    FAILED = "failed", _("Failed")


class Decision(models.TextChoices):
    OPEN = "", _("To review")
    APPROVED = "approved", _("Approved")
    REJECTED = "rejected", _("Rejected")


class Harvest(models.Model):
    """A crawl with its patches. Its folder is the truth, and this is a copy that lists can sort."""

    collection = models.ForeignKey(KnownCollection, models.CASCADE, related_name="harvests")
    crawl = models.TextField()
    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    problem = models.TextField(blank=True)  # why it failed, or cannot start
    started = models.DateTimeField(db_index=True)
    ended = models.DateTimeField(null=True)
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    urls = models.BigIntegerField(default=0)
    size = models.BigIntegerField(default=0)
    revision = models.TextField(blank=True)  # changes when the crawl or a patch has run
    checked_revision = models.TextField(blank=True)
    verdict = models.CharField(max_length=10, blank=True)  # qa's: pass, fail or unknown

    class Meta:
        ordering = ["-started"]
        constraints = [models.UniqueConstraint(fields=["collection", "crawl"], name="one_row_for_a_crawl")]

    def __str__(self) -> str:
        return f"{self.collection}: {self.crawl}"

    @property
    def root(self) -> Path:
        """The collection that it is written to. A trial has one of its own."""
        if self.kind == Kind.TRIAL:
            return Path(settings.FOLDER, "var", "trials", self.crawl)
        return self.collection.root

    @property
    def folder(self) -> Path:
        return self.root / "crawls" / self.crawl


class SeedResult(models.Model):
    """What a harvest got of one seed, as `qa` says, and a curator's decision about it.

    A harvest that is not of chosen sites has one result, without a seed.
    """

    harvest = models.ForeignKey(Harvest, models.CASCADE, related_name="results")
    seed = models.TextField(blank=True, db_index=True)
    site = models.ForeignKey(Site, models.SET_NULL, null=True, related_name="results")
    outcome = models.CharField(max_length=20, blank=True)
    finding = models.TextField(blank=True)
    failures = models.JSONField(default=list)
    severity = models.FloatField(default=0)  # the worst is highest, and one that passes has 0
    urls = models.BigIntegerField(default=0)
    size = models.BigIntegerField(null=True)

    decision = models.CharField(max_length=10, choices=Decision, blank=True)
    note = models.TextField(_("note"), blank=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    decided = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["harvest", "seed"], name="one_result_for_a_seed")]
        indexes = [
            models.Index(fields=["decision", "-severity"]),
            models.Index(fields=["site", "harvest", "severity"]),  # all that a site's latest verdict needs
        ]

    def __str__(self) -> str:
        return f"{self.seed} ({self.harvest.crawl})" if self.seed else str(self.harvest)
