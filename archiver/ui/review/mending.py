"""Carries out a fix. Its crawl waits until the harvest is free, so a curator can go down the inbox."""

import asyncio
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, override

from archiver.curation.control.request import parse_request
from archiver.curation.control.send import send
from archiver.errors import ArchiverError, message_of
from archiver.ui.accounts import audit
from archiver.ui.accounts.models import User
from archiver.ui.harvests.models import Decision, Harvest, Kind, SeedResult
from archiver.ui.launch import starting
from archiver.ui.launch.models import Launch
from archiver.ui.review.checking import ENDED, to_check
from archiver.ui.review.decisions import can_be_approved, decide, refuse_if_changed, version_of
from archiver.ui.review.fixes import ANEW, CHECK, Fix, findings_of, fixes_of
from archiver.ui.review.models import Mend, Method
from archiver.ui.sites.changes import change_site
from archiver.ui.sites.models import PATTERNS, Site

_IN_VAIN = gettext_noop("It was tried, but the result stayed the same.")


@transaction.atomic
def apply_fix(pk: int, user: User, name: str, version: str) -> Harvest | None:
    """Gives the new harvest, if the fix starts one."""
    result = SeedResult.objects.get(pk=pk)
    refuse_if_changed(result, version)
    if not (fix := next((fix for fix in fixes_of(result) if fix.name == name), None)):
        raise ArchiverError(_("That no longer applies to this result, so nothing was done."))
    if result.mends.filter(problem="", url="").exists():
        raise ArchiverError(_("This is being mended already."))
    if result.site and fix.changes and fix.lasts:
        change_site(result.site, user, **fix.changes)
    if fix.method == ANEW:
        return _harvest_anew(result, user, fix)
    if fix.method == CHECK:
        Harvest.objects.filter(pk=result.harvest_id).update(checked_revision="")
        audit.record(user, gettext_noop("Asked for a new check"), result.harvest)
    else:
        ask_for(result.harvest, result, user, fix.method, changes=fix.changes)
    return None


@transaction.atomic
def ask_for(
    harvest: Harvest,
    result: SeedResult | None,
    user: User,
    method: str,
    url: str = "",
    changes: dict[str, Any] | None = None,
) -> None:
    harvest.mends.filter(result=result).exclude(problem="").delete()
    if not harvest.mends.filter(result=result, method=method, url=url).exists():
        harvest.mends.create(result=result, method=method, url=url, changes=changes or {}, user=user)
        details = {"url": url} if url else {}
        audit.record(user, gettext_noop("Asked to mend a harvest"), result or harvest, **details)


def _harvest_anew(result: SeedResult, user: User, fix: Fix) -> Harvest:
    sites = Site.objects.filter(pk=result.site_id or 0)
    [harvest] = starting.harvest_sites(sites, user, is_trial=result.harvest.kind == Kind.TRIAL)
    if "url" in fix.changes and can_be_approved(result) and not result.decision:
        note = _("The site has moved to %(url)s, and is harvested there.") % fix.changes
        decide(result, user, Decision.REJECTED, note, version_of(result))
    return harvest


def at_rest() -> QuerySet[Harvest]:
    """Those whose results are final: nothing runs, waits to run, or waits to be checked."""
    launches = Launch.objects.filter(harvest=OuterRef("pk"), is_open=True)
    return Harvest.objects.filter(~Exists(launches), state__in=ENDED).exclude(pk__in=to_check().values("pk"))


def start_mends() -> None:
    for pk in set(Mend.objects.filter(problem="").values_list("harvest", flat=True)):
        with transaction.atomic():
            if harvest := at_rest().filter(pk=pk).first():
                done = harvest.mends.filter(is_started=True)
                in_vain = done.filter(url="", result__findings__changed__lt=F("asked"))
                in_vain.update(is_started=False, problem=_IN_VAIN)
                done.delete()
                _start_next(harvest)


def _start_next(harvest: Harvest) -> None:
    waiting = harvest.mends.filter(problem="")
    if not (first := waiting.first()):
        return
    together = waiting.filter(method=first.method, user=first.user)
    if first.method in (Method.PATCH, Method.RENDER):  # a rerun serves many sites, but a patch has one seed
        together = together.filter(result=first.result)
        together = together.exclude(url="") if first.url else together.filter(url="")
    try:
        with transaction.atomic(), override("en-gb"):
            _start(first, list(together))
        together.update(is_started=True)
    except (ArchiverError, OSError) as error:
        together.update(problem=message_of(error))


def _start(first: Mend, mends: list[Mend]) -> None:
    harvest, user = first.harvest, first.user
    if first.method == Method.RESUME:
        starting.resume(harvest, user)
    elif first.method == Method.RERUN:
        for mend in mends:
            _raise_commanded_limits(mend)
        starting.rerun(harvest, user, {mend.result.seed: _seed_fields(mend) for mend in mends if mend.result})
    else:
        seed = first.result.seed if first.result else ""
        urls = [mend.url for mend in mends if mend.url]
        starting.patch(harvest, user, seed or None, urls, render=first.method == Method.RENDER)


def _raise_commanded_limits(mend: Mend) -> None:
    """A limit that was set while the harvest ran wins over its seed list, so only a command raises it."""
    assert mend.result
    commanded = findings_of(mend.result).figures.get("commanded", ())
    limits = {name.removeprefix("max_"): str(n) for name, n in mend.changes.items() if name in commanded}
    if limits:
        request = parse_request("quota", (), **limits, seed=mend.result.seed)
        asyncio.run(send(mend.harvest.root, mend.harvest.crawl, request, who=mend.user.username))


def _seed_fields(mend: Mend) -> dict[str, Any]:
    return {name: tuple(value.split()) if name in PATTERNS else value for name, value in mend.changes.items()}
