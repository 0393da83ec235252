"""The parts of review that other apps' pages show."""

from typing import Any

from django import template
from django.core.paginator import Paginator
from django.utils.html import format_html

from archiver.ui.base import formats
from archiver.ui.harvests.models import Decision, Kind, SeedResult
from archiver.ui.review.summary import Summary, with_details
from archiver.ui.sites.models import Site

CARDS, BARS = 12, 60

register = template.Library()


@register.simple_tag
def review_count() -> str:
    count = SeedResult.objects.filter(decision=Decision.OPEN).count()
    return format_html('<span class="count">{}</span>', formats.number(count)) if count else ""


@register.simple_tag(takes_context=True)
def history_of(context: template.RequestContext, site: Site) -> dict[str, Any]:
    """A page of the site's results, the latest first, and a bar for the size of each of the latest."""
    results = site.results.order_by("-harvest__started", "-id")
    page = Paginator(with_details(results), CARDS).get_page(context.request.GET.get("page"))
    real = results.exclude(harvest__kind=Kind.TRIAL)
    bars = list(real.values("size", "severity", "harvest__started")[:BARS])[::-1]
    largest = max((bar["size"] or 0 for bar in bars), default=0)
    return {
        "page": page,
        "cards": [Summary(result) for result in page],
        "bars": [{**bar, "height": round(100 * (bar["size"] or 0) / (largest or 1))} for bar in bars],
        "largest": largest,
    }
