"""The tags and filters that every template has."""

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from archiver.crawls.outcomes.verdict import COMPLETE, EXCLUDED, LIMITS, OUTCOMES
from archiver.ui.base import formats
from archiver.ui.base.models import Installation
from archiver.ui.base.sentences import said

register = template.Library()

register.filter("said", said)
register.filter("number", formats.number)
register.filter("size", formats.size)
register.filter("duration", formats.duration)
register.filter("day", formats.day)
register.filter("moment", formats.moment)
register.filter("ago", formats.ago)

TONES = {COMPLETE: "good", EXCLUDED: "", "pending": "busy"} | dict.fromkeys(LIMITS, "warning")
VERDICTS = {
    "pass": (_("Passed the check"), "good"),
    "fail": (_("Needs attention"), "problem"),
    "unknown": (_("Could not be checked"), "warning"),
}


@register.simple_tag
def archive_name() -> str:
    return Installation.get().name or "archiver"


@register.simple_tag(takes_context=True)
def menu_link(context: template.Context, *names: str) -> str:
    """The attributes of a link to the first of these pages. It is marked on all of them, and below them."""
    paths = tuple(map(reverse, names))
    is_current = context["request"].path.startswith(paths)
    return format_html('href="{}" aria-current="true"' if is_current else 'href="{}"', paths[0])


@register.simple_tag
def badge(label: object, tone: str = "") -> str:
    return format_html('<span class="badge {}">{}</span>', tone, label)


@register.simple_tag
def outcome_badge(outcome: str) -> str:
    if not outcome:
        return ""
    name = OUTCOMES[outcome][0] if outcome in OUTCOMES else outcome
    return badge(said(name), TONES.get(outcome, "problem"))


@register.simple_tag
def verdict_badge(verdict: str) -> str:
    return badge(*VERDICTS.get(verdict, (_("Not checked yet"), "")))
