from django.db import models


class RightsVersion(models.Model):
    """One row, which the database itself counts up whenever a right or a decision changes."""

    number = models.BigIntegerField(default=0)
