"""Approving and rejecting. A decision counts only for what the curator has seen."""

import hashlib
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from archiver.errors import ArchiverError
from archiver.ui.accounts import audit
from archiver.ui.accounts.models import User
from archiver.ui.harvests.models import Decision, Kind, SeedResult

_ACTIONS: dict[str, str] = {
    Decision.APPROVED: gettext_noop("Approved a harvest"),
    Decision.REJECTED: gettext_noop("Rejected a harvest"),
    Decision.OPEN: gettext_noop("Took back a decision"),
}


def version_of(result: SeedResult) -> str:
    """A form carries it, to tell whether its page was out of date."""
    told = (result.outcome, result.failures, result.urls, result.size)
    return ".".join(hashlib.sha256(repr(part).encode()).hexdigest()[:12] for part in (told, result.decided))


def refuse_if_changed(result: SeedResult, version: str) -> None:
    if version.partition(".")[0] != version_of(result).partition(".")[0]:
        raise ArchiverError(
            _("The result changed while you were looking at it, so nothing was done. This is the new result.")
        )


def can_be_approved(result: SeedResult) -> bool:
    """A harvest of chosen sites is approved site by site, so not while it could not be checked."""
    return result.harvest.kind != Kind.TRIAL and bool(result.seed or result.harvest.kind != Kind.SITES)


@transaction.atomic
def decide(result: SeedResult, user: User, decision: str, note: str, version: str) -> None:
    result.refresh_from_db()
    if result.harvest.kind == Kind.TRIAL or (decision == Decision.APPROVED and not can_be_approved(result)):
        raise ArchiverError(_("This result cannot be approved or rejected."))
    refuse_if_changed(result, version)
    if (result.decided_by, result.decision, result.note) == (user, decision, note):
        return  # a double click
    if version != version_of(result):
        raise ArchiverError(
            _("Someone else has just decided, so nothing was saved. Decide again to overrule it.")
        )
    audit.record(user, _ACTIONS[decision], result, decision=[result.decision, decision], note=note)
    result.decision, result.note, result.decided_by, result.decided = decision, note, user, timezone.now()
    result.save(update_fields=["decision", "note", "decided_by", "decided"])


def passing(results: QuerySet[SeedResult]) -> QuerySet[SeedResult]:
    return results.filter(decision=Decision.OPEN, severity=0).exclude(harvest__kind=Kind.TRIAL)


@transaction.atomic
def approve_passing(results: QuerySet[SeedResult], user: User, seen: datetime) -> int:
    """Not those that arrived, changed or were taken back after the list was `seen`."""
    chosen = passing(results).exclude(findings__changed__gt=seen).exclude(decided__gt=seen)
    details: dict[str, object] = {"decision": [Decision.OPEN.value, Decision.APPROVED.value]}
    changes = ((result, details) for result in chosen.select_related("harvest__collection"))
    audit.record_each(user, _ACTIONS[Decision.APPROVED], changes)
    return chosen.update(decision=Decision.APPROVED, decided_by=user, decided=timezone.now())
