from django import template

from archiver.ui.base.templatetags.base import badge
from archiver.ui.harvests.models import Harvest, State

register = template.Library()

_TONES: dict[str, str] = {
    State.RUNNING: "busy",
    State.PAUSED: "warning",
    State.STOPPED: "warning",
    State.FAILED: "problem",
}


@register.simple_tag
def state_badge(harvest: Harvest) -> str:
    return badge(harvest.get_state_display(), _TONES.get(harvest.state, ""))
