"""The results that wait for a decision."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.forms import DateTimeField, ValidationError
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base import formats
from archiver.ui.base.paging import page_of
from archiver.ui.review import decisions
from archiver.ui.review.checking import to_check
from archiver.ui.review.forms import EVERY, FilterForm
from archiver.ui.review.summary import Summary, with_details


def filter_of(query: QueryDict) -> FilterForm:
    """A link to one harvest shows all of its results."""
    return FilterForm({"decision": EVERY if query.get("harvest") else ""} | query.dict())


def inbox_url(query: QueryDict) -> str:
    return f"{reverse('review:inbox')}?{query.urlencode()}".removesuffix("?")


@requires(Role.CURATOR)
def inbox(request: Request) -> HttpResponse:
    seen, form = timezone.now(), filter_of(request.GET)
    results = form.results()
    page = page_of(request, with_details(results))
    context = {
        "form": form,
        "page": page,
        "rows": [Summary(result) for result in page],
        "passing": decisions.passing(results).count(),
        "seen": seen.isoformat(),
        "is_filtered": any(request.GET.get(name) for name in form.fields),
        "harvest": form.cleaned_data.get("harvest"),
        "unchecked": to_check().count(),
    }
    return render(request, "review/inbox.html", context)


@requires(Role.CURATOR)
@require_POST
def approve_passing(request: Request) -> HttpResponse:
    try:
        seen = DateTimeField().clean(request.POST.get("seen"))
    except ValidationError:
        raise BadRequest from None
    count = decisions.approve_passing(filter_of(request.GET).results(), request.user, seen)
    text = ngettext("Approved %(count)s result.", "Approved %(count)s results.", count)
    messages.success(request, text % {"count": formats.number(count)})
    return redirect(inbox_url(request.GET))
