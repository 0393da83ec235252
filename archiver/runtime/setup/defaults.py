"""Settings that a kind of crawl brings with it."""

from collections.abc import Mapping
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from archiver import settings as project_settings
from archiver.web import link

# A crawl of HTML alone, with IRLbot's choices (Lee et al., 2008)
HTML_KINDS = link.REDIRECTS | {link.ANCHOR, link.FRAME}
HTML_DEFAULTS = {
    "DOWNLOAD_MAXSIZE": "4 MB",
    "DOWNLOAD_TIMEOUT": 180,
    "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html", "Accept-Encoding": "gzip, deflate, br"},
}

_UNSET = object()


def editable_copy(settings: BaseSettings) -> BaseSettings:
    """Scrapy has frozen a spider's settings by the time its plan is made."""
    settings = settings.copy()
    settings.frozen = False
    return settings


def suggest(settings: BaseSettings, defaults: Mapping[str, Any]) -> None:
    """A spider's own defaults. Unlike `custom_settings`, they give way to a user's settings module."""
    for name, value in defaults.items():
        current = settings.get(name)
        current = current.copy_to_dict() if isinstance(current, BaseSettings) else current
        priority = settings.getpriority(name) or 0
        is_ours = priority == SETTINGS_PRIORITIES["project"] and current == getattr(
            project_settings, name, _UNSET
        )
        if is_ours or not priority:
            settings.set(name, value, priority or "addon")
