"""Tells of failed and finished harvests, by e-mail or to a webhook."""
