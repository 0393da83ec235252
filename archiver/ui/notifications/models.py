from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone

from archiver.ui.harvests.models import Harvest


class Recipient(models.Model):
    address = models.TextField(unique=True)  # an e-mail address, or a webhook's URL
    only_problems = models.BooleanField(default=False)
    language = models.CharField(max_length=10)
    added = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        """The path of a webhook's URL is its password."""
        return (
            f"{(url := urlsplit(self.address)).scheme}://{url.netloc}/…" if self.is_webhook else self.address
        )

    @property
    def is_webhook(self) -> bool:
        return self.address.startswith(("http://", "https://"))


class Noticed(models.Model):
    """The last ending of a harvest that was dealt with."""

    harvest = models.OneToOneField(Harvest, models.CASCADE, related_name="noticed")
    ending = models.TextField()


class Delivery(models.Model):
    recipient = models.ForeignKey(Recipient, models.CASCADE, related_name="deliveries")
    message = models.JSONField()
    made = models.DateTimeField(auto_now_add=True)
    due = models.DateTimeField(null=True, default=timezone.now, db_index=True)  # none once sent or given up
    attempts = models.IntegerField(default=0)
    problem = models.TextField(blank=True)  # of the last attempt

    class Meta:
        ordering = ["-id"]
