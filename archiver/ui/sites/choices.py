"""What a site's options can be, in a curator's words."""

from typing import Any

from django.utils.translation import gettext_lazy as _

OPTION_CHOICES: dict[str, dict[str, Any]] = {
    "scope": {
        "": _("The usual: everything in the address's folder"),
        "page": _("Only this page"),
        "prefix": _("Everything in the address's folder"),
        "host": _("The whole site"),
        "domain": _("The whole site with its subdomains"),
    },
    "frequency": {
        "": _("Only on request"),
        "daily": _("Daily"),
        "weekly": _("Weekly"),
        "monthly": _("Monthly"),
        "quarterly": _("Quarterly"),
        "biannual": _("Twice a year"),
        "yearly": _("Yearly"),
    },
    "render": {
        "": _("The usual: where a page needs it"),
        "auto": _("Where a page needs it"),
        "always": _("For every page"),
        "never": _("Never"),
    },
    "robots": {"": _("The usual: obey it"), "obey": _("Obey it"), "ignore": _("Ignore it")},
}
