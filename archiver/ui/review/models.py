from django.conf import settings
from django.db import models

from archiver.ui.harvests.models import Harvest, SeedResult


class Findings(models.Model):
    """The rest of what `qa` said of a result, so that no page has to read a log."""

    result = models.OneToOneField(SeedResult, models.CASCADE, primary_key=True, related_name="findings")
    changed = models.DateTimeField()
    figures = models.JSONField(default=dict)  # a seed's entry in qa's document, and its `terms`
    listed = models.JSONField(default=list)  # of the URLs that are not held, a few for each cause
    rendering = models.JSONField(null=True)  # where the one with its screenshot is


class Method(models.TextChoices):
    PATCH = "patch"
    RENDER = "render"
    RERUN = "rerun"
    RESUME = "resume"


class Mend(models.Model):
    """A crawl that a curator has asked for. It waits its turn, as a harvest takes one at a time."""

    harvest = models.ForeignKey(Harvest, models.CASCADE, related_name="mends")
    result = models.ForeignKey(SeedResult, models.CASCADE, null=True, related_name="mends")
    method = models.CharField(max_length=10, choices=Method)
    url = models.TextField(blank=True)  # to fetch, in place of all that is missing
    changes = models.JSONField(default=dict)  # to the seed, for a rerun
    asked = models.DateTimeField(auto_now_add=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    is_started = models.BooleanField(default=False)
    problem = models.TextField(blank=True)  # why it did not help

    class Meta:
        ordering = ["id"]
