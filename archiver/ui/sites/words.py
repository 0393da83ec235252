"""A site's fields in a curator's words."""

from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from archiver.ui.sites.choices import OPTION_CHOICES
from archiver.ui.sites.models import Permission, Site

CHOICES: dict[str, dict[str, Any]] = OPTION_CHOICES | {
    "permission": dict(Permission.choices),
    "reading_room_only": {"no": _("Readers anywhere"), "yes": _("Reading room only")},
}
HELP = {
    "scope": _("Which links are followed. The images, styles and videos of a page always come with it."),
    "max_pages": _("Such as 5000"),
    "max_bytes": _("Such as 500 MB or 2 GB"),
    "max_depth": _("0 is only the first page"),
    "extra_hops": _("1 adds the pages that it links to"),
    "exclude": _("One on each line: a folder such as /agenda/, a file type such as *.zip, or *word*."),
    "not_traps": _("Addresses that look like an endless series, but are real pages. One on each line."),
    "delay": _("Raise this for a slow or fragile site."),
    "render": _("A browser captures what scripts load, but takes longer."),
    "robots": _("The file in which a site tells crawlers what to leave alone."),
    "permission": _(
        "Readers do not see a site while the answer is awaited. "
        "If the owner refuses, it is not harvested either."
    ),
    "embargo_until": _("Readers see nothing before this day."),
}
_LABELS = {"reading_room_only": _("Who may see it"), "robots": "robots.txt"}


def label(name: str) -> str:
    field: Any = Site._meta.get_field(name)
    return str(_LABELS.get(name) or capfirst(field.verbose_name))


def in_words(name: str, text: str) -> str:
    return str(CHOICES.get(name, {}).get(text, text))
