"""What a curator can do where no button helps, or before pressing one."""

from django.utils.translation import gettext_lazy as _

from archiver.crawls.outcomes import scripts
from archiver.crawls.outcomes.verdict import MERGE_ALL, SOUND
from archiver.ui.harvests.models import Kind, SeedResult
from archiver.ui.review.fixes import findings_of, is_cut_as_trial
from archiver.ui.sites.models import Permission

_LET_IN = _("Ask the site's owner to let the archive's crawler in, and then try again.")
_LOGIN = _("Ask the site's owner for a login, and have your administrator harvest the site with it.")
_ENOUGH = _("If what is held is enough, you can approve it as it is.")
_BY_OUTCOME = {
    "blocked": _LET_IN,
    "challenge": _LET_IN,
    "login": _("Ask your administrator to renew the login for this site, and then try again."),
    "wall": _LOGIN,
    "robots": _("Ask the site's owner to allow the archive's crawler in robots.txt."),
    "moved": _("Look at the new address first. If it is another site, reject this harvest."),
    "parked": _("The site has probably closed or moved. Give it its new address, or stop harvesting it."),
    "unreachable": _(
        "Open the site in your own browser. If it works, try again. If not, correct its address or stop "
        "harvesting it."
    ),
    "unread": _(
        "Open those files in your own browser, and ask below for the addresses in them that you need."
    ),
    "trap": _("Look at the addresses that were left out. If they hold nothing new, approve the harvest."),
    "quota": _ENOUGH,
    "depth": _ENOUGH,
    "time": _ENOUGH,
    "pending": _ENOUGH,
    "narrow": _("If you meant to keep only this part, you can approve it as it is."),
}
_BY_STEP = {
    scripts.INSTALL: _("Ask your administrator to install Chromium on the server, and then try again."),
    scripts.RAISE: _(
        "These pages load more than the browser is allowed. Look at them below, and approve the harvest or "
        "ask your administrator to raise the browser's limits."
    ),
    scripts.ASK: _("The site keeps the data of these pages from crawlers. Ask its owner to allow it."),
    scripts.LOOK: _("Open the site in your own browser. If it shows anything there, it needs another tool."),
    MERGE_ALL: _("Ask your administrator to join the parts that the other machines hold."),
}


def advice_on(result: SeedResult) -> str:
    figures = findings_of(result).figures
    if not result.failures or result.harvest.kind == Kind.IMPORTED:
        return ""
    if figures.get("is_unchecked") or "doubts" in figures:
        return str(_("If this does not go away, show this page to your administrator."))
    if result.site and result.site.permission == Permission.REFUSED:
        return str(_("The owner has refused permission, so nothing more is fetched from this site."))
    if is_cut_as_trial(result):
        return str(_("A trial is short on purpose. A real harvest goes on beyond this."))
    if not result.seed:
        return str(_("Some sites fail in every large harvest. Judge it by the figures."))
    if result.outcome in SOUND:
        return str(_("Compare it with the previous harvest. If the site itself has changed, approve it."))
    return str(_BY_STEP.get(figures.get("next_step", "")) or _BY_OUTCOME.get(result.outcome) or "")
