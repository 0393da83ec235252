"""Checks each harvest that has ended, and again whenever a patch or a rerun has changed it."""

import logging
import sqlite3

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from archiver.crawls.folder import is_running, patches_of
from archiver.errors import ArchiverError, message_of
from archiver.ui.accounts import audit
from archiver.ui.harvests.models import Decision, Harvest, SeedResult, State
from archiver.ui.review.assessment import Assessment, assess, unchecked
from archiver.ui.review.models import Findings
from archiver.ui.sites.models import Site

logger = logging.getLogger(__name__)

ENDED = (State.FINISHED, State.STOPPED, State.FAILED)
LARGE = 200_000  # URLs. Such a harvest takes minutes, so the others do not wait for it
_TOLD = ("outcome", "finding", "failures", "severity", "urls", "size")


def to_check() -> QuerySet[Harvest]:
    return (
        Harvest.objects.filter(state__in=ENDED).exclude(revision="").exclude(revision=F("checked_revision"))
    )


def check_harvests() -> None:
    _check_each(to_check().filter(urls__lt=LARGE))


def check_large_harvests() -> None:
    _check_each(to_check().filter(urls__gte=LARGE))


def _check_each(harvests: QuerySet[Harvest]) -> None:
    """Looks anew after each, so that a harvest that has just ended need not wait for all the old ones."""
    tried: list[int] = []
    while harvest := harvests.exclude(pk__in=tried).select_related("collection").order_by("-started").first():
        tried.append(harvest.pk)
        try:
            if any(map(is_running, [harvest.folder, *patches_of(harvest.folder)])):
                continue
            verdict, results = assess(harvest)
        except Exception as error:  # whatever it is, another try would only meet it again
            if not isinstance(error, ArchiverError | OSError | sqlite3.OperationalError):
                logger.exception("%s could not be checked", harvest)
            verdict, results = "unknown", [unchecked(message_of(error))]
        _store(harvest, verdict, results)


@transaction.atomic
def _store(harvest: Harvest, verdict: str, assessments: list[Assessment]) -> None:
    same = Harvest.objects.filter(pk=harvest.pk, revision=harvest.revision)
    if not same.update(verdict=verdict, checked_revision=harvest.revision):
        return  # it has gone on meanwhile, or was thrown away
    before = {result.seed: result for result in harvest.results.all()}
    sites = dict(Site.objects.filter(collection=harvest.collection).values_list("url", "pk"))
    if "" in before and assessments[0].seed:  # it stood in for a harvest that could not be checked
        before.pop("").delete()
    times = dict(Findings.objects.filter(result__harvest=harvest).values_list("result", "changed"))
    results = []
    reopened: list[tuple[SeedResult, dict[str, object]]] = []
    for assessment in assessments:
        result = before.get(assessment.seed) or SeedResult(harvest=harvest, seed=assessment.seed)
        if any(getattr(result, name) != getattr(assessment, name) for name in _TOLD):
            times.pop(result.pk, None)
        if _voids_decision(result, assessment):
            reopened.append((result, {"decision": [result.decision, Decision.OPEN.value]}))
            result.decision, result.decided_by, result.decided = Decision.OPEN, None, None
        for name in _TOLD:
            setattr(result, name, getattr(assessment, name))
        result.site_id = result.site_id or sites.get(result.seed)
        results.append(result)
    fields = [*_TOLD, "site", "decision", "decided_by", "decided"]
    SeedResult.objects.bulk_create(results, update_conflicts=True, unique_fields=["id"], update_fields=fields)
    now = timezone.now()
    Findings.objects.bulk_create(
        (
            Findings(
                result_id=result.pk,
                changed=times.get(result.pk, now),
                figures=each.figures,
                listed=each.listed,
                rendering=each.rendering,
            )
            for result, each in zip(results, assessments, strict=True)
        ),
        update_conflicts=True,
        unique_fields=["result"],
        update_fields=["changed", "figures", "listed", "rendering"],
    )
    audit.record_each(None, gettext_noop("Reopened a review, as the harvest changed"), reopened)


def _voids_decision(result: SeedResult, new: Assessment) -> bool:
    """An approval stands unless the result got worse. A rejection stands unless it got better."""
    if result.decision == Decision.APPROVED:
        return new.severity > result.severity and new.failures != result.failures
    return result.decision == Decision.REJECTED and (new.severity < result.severity or new.urls > result.urls)
