"""The tags and filters that every template has."""

from django import template

from archiver.ui.base.models import Installation

register = template.Library()


@register.simple_tag
def archive_name() -> str:
    return Installation.get().name or "archiver"
