"""The filters beside the hits, each value with its number of pages."""

from collections import Counter
from typing import Any, NamedTuple

from django.utils.translation import get_language_info, gettext
from django.utils.translation import gettext_lazy as _

from archiver.ui.accounts.roles import Request

IN_SIGHT = 6  # values of a filter; the rest is folded away
MOST = 100

TITLES = {"site": _("Site"), "year": _("Year"), "type": _("Kind of file"), "language": _("Language")}
TYPES = {
    "html": _("Web page"),
    "pdf": _("PDF"),
    "text": _("Plain text"),
    "image": _("Image"),
    "audio": _("Sound"),
    "video": _("Video"),
    "redirect": _("Redirect"),
    "other": _("Other file"),
}


class Choice(NamedTuple):
    label: object
    pages: int
    link: str  # which chooses it, or undoes that
    is_chosen: bool


def facets(request: Request, counts: dict[str, Counter[str]]) -> list[dict[str, Any]]:
    found = []
    for name, title in TITLES.items():
        values = counts.get(name, Counter())
        pairs = sorted(values.items(), reverse=True) if name == "year" else values.most_common(MOST)
        if choices := [choice(request, name, value, label_of(name, value), pages) for value, pages in pairs]:
            found.append({"title": title, "first": choices[:IN_SIGHT], "rest": choices[IN_SIGHT:]})
    return found


def chosen(request: Request) -> list[Choice]:
    return [
        choice(request, name, value, label_of(name, value), 0)
        for name in (*TITLES, "unarchived")
        if (value := request.GET.get(name))
    ]


def choice(request: Request, name: str, value: str, label: object, pages: int) -> Choice:
    query, is_chosen = request.GET.copy(), request.GET.get(name) == value
    for dropped in ("page", name):
        query.pop(dropped, None)
    if not is_chosen:
        query[name] = value
    return Choice(label, pages, f"?{query.urlencode()}", is_chosen)


def label_of(name: str, value: str) -> object:
    if name == "unarchived":
        return gettext("Never archived")
    if name == "language":
        try:
            return get_language_info(value)["name_translated"]
        except KeyError:
            return value
    return TYPES.get(value, value) if name == "type" else value
