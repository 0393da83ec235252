from django import template

from archiver.ui.harvests.models import Harvest
from archiver.ui.replay import links

register = template.Library()
register.simple_tag(links.view_url)


@register.inclusion_tag("replay/iframe.html")
def replay_frame(harvest: Harvest, url: str, title: str) -> dict[str, str]:
    """A page as one harvest has it."""
    return {"src": links.view_url(harvest.collection, url, "", harvest, "frame"), "title": title}
