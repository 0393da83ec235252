"""What a curator can start. Each function only records it, and raises ArchiverError if it cannot be."""

import secrets
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from archiver.collection.layout import Collection
from archiver.crawls.folder import runs_of
from archiver.crawls.kept_lists import kept_seeds
from archiver.crawls.recorded import RecordedCrawl
from archiver.errors import ArchiverError
from archiver.node.continuing import continuation
from archiver.seeds import Seed
from archiver.seeds.address import parse_address
from archiver.seeds.writer import write_seeds
from archiver.ui.accounts import audit
from archiver.ui.accounts.models import User
from archiver.ui.harvests.models import Harvest, Kind
from archiver.ui.launch.models import inputs_folder
from archiver.ui.launch.queueing import (
    MANUAL,
    PATCHES,
    TRIALS,
    drafting,
    input_file,
    need_contact,
    queue_more,
    queue_new,
)
from archiver.ui.launch.refusals import patch_refusal
from archiver.ui.sites.models import KnownCollection, Site
from archiver.ui.sites.seed_lists import write_seed_list

TRIAL_SITES = 20
TRIAL_PAGES = 50  # of each domain
TRIAL_MINUTES = 5


def harvest_sites(
    sites: QuerySet[Site], user: User, *, is_trial: bool = False, max_duration: str = ""
) -> list[Harvest]:
    """One harvest for each collection. Sites whose owner refused are left out."""
    chosen: dict[int, list[Site]] = {}
    for site in Site.objects.harvestable().filter(pk__in=sites.values("pk")).order_by("pk"):
        chosen.setdefault(site.collection_id, []).append(site)
    if not chosen:
        raise ArchiverError(_("There is nothing to harvest: no site was chosen, or the owner has refused."))
    if not is_trial:
        need_contact()
    elif sum(map(len, chosen.values())) > TRIAL_SITES:
        raise ArchiverError(_("A trial takes at most %(most)s sites. Choose fewer.") % {"most": TRIAL_SITES})
    collections = KnownCollection.objects.filter(pk__in=chosen)
    for collection in collections:
        collection.open()
    limit = f"{TRIAL_MINUTES}m" if is_trial else max_duration
    return [_harvest(one, chosen[one.pk], user, is_trial, limit) for one in collections]


def _harvest(
    collection: KnownCollection, sites: list[Site], user: User, is_trial: bool, limit: str
) -> Harvest:
    label = (
        sites[0].url.partition("://")[2].removeprefix("www.") if len(sites) == 1 else f"{len(sites)} sites"
    )
    with drafting("seeds_deep", TRIALS if is_trial else MANUAL) as launch:
        write_seed_list(sites, input_file(launch, "seeds"))
        if limit:
            launch.arguments["max_duration"] = limit
        if is_trial:
            launch.settings["ARCHIVER_DOMAIN_MAX_PAGES"] = str(TRIAL_PAGES)
        kind = Kind.TRIAL if is_trial else Kind.SITES
        action = gettext_noop("started a trial") if is_trial else gettext_noop("started a harvest")
        return queue_new(launch, collection, kind, label, user, action, sites=len(sites))


def resume(harvest: Harvest, user: User) -> None:
    """Go on with a harvest that stopped or failed, or try again to start it."""
    action = gettext_noop("resumed a harvest")
    if runs_of(harvest.folder):
        return _continue(harvest, user, action, {}, {})
    if not (failed := harvest.launches.last()):
        raise ArchiverError(_("This harvest cannot go on. Start a new one."))
    with drafting(failed.spider, failed.lane, **failed.arguments) as launch:
        launch.files, launch.settings = failed.files, failed.settings
        shutil.copytree(failed.folder, launch.folder, dirs_exist_ok=True)
        if not failed.is_open:
            queue_more(launch, harvest, user, action)
    return None


def rerun(
    harvest: Harvest,
    user: User,
    change: Mapping[str, Mapping[str, Any]] | None = None,
    retry_failed: bool = False,
) -> None:
    """Go on with the same crawl. `change` has new values for the fields of some seeds, by URL."""
    more = {"retry": "failed"} if retry_failed else {}
    _continue(harvest, user, gettext_noop("ran a harvest again"), change or {}, more)


def _continue(
    harvest: Harvest, user: User, action: str, change: Mapping[str, Mapping[str, Any]], more: dict[str, str]
) -> None:
    terms = continuation(_recorded(harvest))
    if harvest.kind != Kind.TRIAL and "ARCHIVER_CONTACT" not in terms.settings:
        need_contact()
    lane = TRIALS if harvest.kind == Kind.TRIAL else MANUAL
    with drafting(terms.spider, lane, **terms.arguments, **more) as launch:
        launch.settings = terms.settings
        if (listed := terms.arguments.get("exclusions")) and inputs_folder() in Path(listed).parents:
            shutil.copyfile(listed, input_file(launch, "exclusions", ".txt"))  # an ended launch's will go
        if change:
            seeds = [s for s in (kept_seeds(terms.seeds) if terms.seeds else ()) if isinstance(s, Seed)]
            for url in change.keys() - {seed.url for seed in seeds}:
                raise ArchiverError(_("%(url)s is not on this harvest's list of sites.") % {"url": url})
            write_seeds((replace(s, **change.get(s.url, {})) for s in seeds), input_file(launch, "seeds"))
        elif terms.seeds:
            shutil.copyfile(terms.seeds, input_file(launch, "seeds", terms.seeds.suffix))
            if (original := terms.arguments.get("seeds")) and inputs_folder() not in Path(original).parents:
                launch.arguments["seeds"] = original
        queue_more(launch, harvest, user, action, **more, **({"changes": change} if change else {}))


def patch(
    harvest: Harvest, user: User, seed: str | None = None, urls: Sequence[str] = (), render: bool = False
) -> None:
    """Fetch what the harvest lacks: all of it, that of one seed, or else these URLs."""
    recorded = _recorded(harvest)
    if doubt := recorded.unsettled(recorded.folder):
        raise ArchiverError(doubt)
    for url in urls:
        try:
            parse_address(url)
        except ValueError as error:
            raise ArchiverError(f"{url}: {error}") from None
    given = {"seed": seed, "render": render and "auto"}
    with drafting("patch", PATCHES, harvest=harvest.crawl) as launch:
        launch.arguments |= {name: value for name, value in given.items() if value}
        launch.crawl = f"patch-{timezone.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        if urls:
            write_seeds(
                (Seed(url, bare=bare) for url, bare in map(parse_address, urls)), input_file(launch, "urls")
            )
        if refusal := patch_refusal(launch, harvest):
            raise ArchiverError(refusal)
        queue_more(launch, harvest, user, gettext_noop("patched a harvest"), seed=seed or "", urls=len(urls))


def cancel(harvest: Harvest, user: User) -> None:
    """Take it out of the queue, or stop it. What it has is kept."""
    with transaction.atomic():
        if harvest.launches.filter(is_open=True, is_cancelled=False).update(is_cancelled=True):
            audit.record(user, gettext_noop("cancelled a harvest"), harvest)


def discard(harvest: Harvest, user: User) -> None:
    """Throw a trial away. Its files go when its crawl has stopped."""
    if harvest.kind != Kind.TRIAL:
        raise ArchiverError(_("Only a trial can be thrown away."))
    with transaction.atomic():
        audit.record(user, gettext_noop("threw a trial away"), harvest)
        if not harvest.launches.filter(is_open=True).update(is_cancelled=True, is_discarded=True):
            harvest.delete()


def _recorded(harvest: Harvest) -> RecordedCrawl:
    return RecordedCrawl.pick(Collection.open(harvest.root), harvest.crawl)
