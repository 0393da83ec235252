"""A result as its pages tell it."""

from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from archiver.crawls.gaps.states import ABSENT, ELSEWHERE, KEPT_OUT, MISSING, NEVER_REACHED
from archiver.crawls.outcomes.verdict import INCOMPLETE, SOUND
from archiver.crawls.outcomes.words import CAUSES, answer
from archiver.frontier.labels import UNREAD
from archiver.frontier.reasons import cause_of
from archiver.ui.base import formats
from archiver.ui.base.sentences import translated
from archiver.ui.harvests.models import Kind, SeedResult
from archiver.ui.review.advice import advice_on
from archiver.ui.review.decisions import version_of
from archiver.ui.review.fixes import Fix, findings_of, fixes_of
from archiver.ui.review.models import Mend


def with_details(results: QuerySet[SeedResult]) -> QuerySet[SeedResult]:
    """Fetched for the rows of one page, since a join would be made for every row before the sorting."""
    return results.prefetch_related("harvest__collection", "site", "findings", "decided_by", "mends")


class Figure(NamedTuple):
    name: str
    now: str
    before: str
    change: str


class Group(NamedTuple):
    title: str
    total: int
    rows: list[dict[str, str]]
    is_open: bool


class Summary:
    def __init__(self, result: SeedResult) -> None:
        self.result, self.harvest, self.findings = result, result.harvest, findings_of(result)
        self.figures: dict[str, Any] = self.findings.figures
        whole = f"{self.harvest.collection}: {self.harvest.get_kind_display()}"
        self.title = (result.site.name if result.site else "") or result.seed or whole
        self.url = result.seed or self.figures.get("url", "")
        self.version = version_of(result)
        self.is_trial = self.harvest.kind == Kind.TRIAL

    @property
    def sentences(self) -> list[str]:
        """The verdict: `qa`'s failures, without the outcome's name, which the badge has."""
        result = self.result
        if not result.failures:
            return [result.finding]
        others = [text for text in result.failures if not (result.finding and text.endswith(result.finding))]
        if self.figures.get("is_unchecked"):
            others = []
        elif result.outcome == INCOMPLETE and others:
            return [_as_sentence(text) for text in others]
        return [result.finding] * (result.outcome not in SOUND) + [_as_sentence(text) for text in others]

    @property
    def is_told_by_outcome(self) -> bool:
        """Not a complete harvest that fails for being smaller than the last, nor one of many sites."""
        return bool(self.result.seed) and not (self.result.failures and self.result.outcome in SOUND)

    @property
    def verdict(self) -> str:
        return "unknown" if not self.result.outcome else "fail" if self.result.failures else "pass"

    @cached_property
    def fixes(self) -> list[Fix]:
        return fixes_of(self.result)

    @property
    def quick_fix(self) -> Fix | None:
        return next((fix for fix in self.fixes if not fix.needs_thought), None)

    @property
    def advice(self) -> str:
        return advice_on(self.result)

    @cached_property
    def mend(self) -> Mend | None:
        return next(iter(self.result.mends.all()), None)

    @property
    def is_being_mended(self) -> bool:
        return any(not mend.problem for mend in self.result.mends.all())

    @cached_property
    def previous(self) -> SeedResult | None:
        """The one that `qa` compared it with. A trial or a moved site is compared with the site's last."""
        others = SeedResult.objects.filter(harvest__collection=self.harvest.collection_id)
        if totals := self.figures.get("previous"):
            return others.filter(harvest__crawl=totals["crawl"], seed=self.result.seed).first()
        earlier = others.filter(site=self.result.site_id or 0, harvest__started__lt=self.harvest.started)
        return earlier.exclude(harvest__kind=Kind.TRIAL).order_by("-harvest__started").first()

    @property
    def comparison(self) -> list[Figure]:
        now = self.figures.get("totals", {})
        before = self.figures.get("previous") or (
            findings_of(self.previous).figures.get("totals", {}) if self.previous else {}
        )
        rows = (
            (_("Pages and files held"), "urls", formats.number),
            (_("Size"), "bytes", formats.size),
            (_("Errors"), "errors", formats.number),
        )
        return [
            Figure(name, shown(now[key]), shown(before.get(key)), _change(now[key], before.get(key)))
            for name, key, shown in rows
            if now.get(key) is not None
        ]

    @property
    def lacking(self) -> list[Group]:
        figures = self.figures
        kinds = {
            MISSING: (_("Missing"), figures.get("missing_pages", 0) + figures.get("missing_embeds", 0)),
            UNREAD: (_("Held, but not searched for links to the end"), 0),
            KEPT_OUT: (_("Left out by a rule"), figures.get("kept_out", 0)),
            ABSENT: (_("Not on the site"), figures.get("absent", 0)),
            ELSEWHERE: (_("Files of other parties that could not be had"), figures.get("dead_elsewhere", 0)),
        }
        groups: list[Group] = []
        for state, (title, total) in kinds.items():
            if rows := [row | {"why": _why(row)} for row in self.findings.listed if row["state"] == state]:
                groups.append(
                    Group(title, max(total, len(rows)), rows, bool(self.result.failures and not groups))
                )
        return groups


def _as_sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "."


def _change(now: int, before: int | None) -> str:
    return f"{(now - before) / before:+.0%}".replace("-", "−") if before and now != before else ""


def _why(row: dict[str, str]) -> str:
    cause = cause_of(row["reason"])
    if cause == "status":
        return translated(answer(int(row["reason"].partition(":")[2])))
    others = {
        NEVER_REACHED: _("The harvest ended before it came to this"),
        "truncated": _("Only a part was received"),
        "challenge": _("The site asked for proof of a human visitor"),
        "not-imported": _("A page shows it, but the collection does not have it"),
        "warc-missing": _("Its archive file is lost"),
    }
    if row["state"] == UNREAD:
        return _("The file is too large, or damaged")
    return others.get(cause) or translated(CAUSES.get(cause, row["reason"]))
