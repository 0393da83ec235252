"""`{% load audit %}{% audit_trail site %}` shows the latest changes to one thing."""

from typing import Any

from django import template
from django.db.models import Model

from archiver.ui.accounts.audit import key_of
from archiver.ui.accounts.models import AuditEntry
from archiver.ui.accounts.trail import details_of

LATEST = 10

register = template.Library()
register.filter(details_of)


@register.inclusion_tag("accounts/subject_trail.html", takes_context=True)
def audit_trail(context: template.Context, subject: Model) -> dict[str, Any]:
    key = key_of(subject)
    entries = list(AuditEntry.objects.filter(subject_key=key).select_related("user")[: LATEST + 1])
    has_more = len(entries) > LATEST
    return {"entries": entries[:LATEST], "has_more": has_more, "key": key, "user": context.get("user")}
