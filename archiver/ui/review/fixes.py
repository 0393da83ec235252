"""What would mend a result: a crawl, and perhaps first a change to the site's settings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import Any

from django.utils.translation import gettext as _

from archiver.crawls.outcomes import scripts
from archiver.crawls.outcomes.verdict import SOUND
from archiver.frontier import reasons
from archiver.seeds.patterns import comparable, is_pattern
from archiver.ui.base import formats
from archiver.ui.harvests.models import Kind, SeedResult, State
from archiver.ui.review.models import Findings, Method
from archiver.ui.sites.models import Permission, Site

ANEW, CHECK = "anew", "check"  # the methods that do not add to this harvest
GROWTH, MORE_CLICKS = 10, 5  # by which a limit is raised
LEAST_PAGES, LEAST_BYTES = 1_000, 100_000_000
_LIMITS = ("max_pages", "max_bytes", "max_depth")


@dataclass(frozen=True)
class Fix:
    name: str
    label: str
    effect: str
    method: str
    changes: dict[str, Any] = field(default_factory=dict)  # to the site, and to its seed in this harvest
    url: str = ""
    needs_thought: bool = False  # so its button is only shown with its effect
    lasts: bool = True  # its changes hold for later harvests


def findings_of(result: SeedResult) -> Findings:
    return getattr(result, "findings", None) or Findings()


def fixes_of(result: SeedResult) -> list[Fix]:
    """The likeliest first."""
    site = result.site
    if not result.failures or (site and site.permission == Permission.REFUSED):
        return []
    findings = findings_of(result)
    if findings.figures.get("is_unchecked"):
        return [Fix("check", _("Check again"), _("Checks the harvest once more."), CHECK)]
    if result.harvest.kind == Kind.IMPORTED:
        return []
    if result.harvest.state != State.FINISHED and (
        result.outcome == "pending" or "doubts" in findings.figures
    ):
        return [Fix("resume", _("Resume the harvest"), _("Goes on where it stopped."), Method.RESUME)]
    if is_cut_as_trial(result):
        return []
    terms = findings.figures.get("terms", {})
    stand_in = Site(
        url=result.seed, **{name: terms.get(name) for name in _LIMITS}
    )  # if the register lacks it
    fixes = [*_of_site(result, site or stand_in, findings), *_patches(result, findings.figures)]
    if site and not fixes and result.outcome not in ("moved", "parked"):
        effect = _("Starts a new harvest of this site. This one stays as it is.")
        fixes.append(Fix("again", _("Harvest again"), effect, ANEW, needs_thought=True))
    return fixes


def is_cut_as_trial(result: SeedResult) -> bool:
    """By the limits that every trial has, which say nothing about the site's own."""
    if result.harvest.kind != Kind.TRIAL:
        return False
    terms = findings_of(result).figures.get("terms", {})
    return result.outcome == "time" or (
        result.outcome == "quota" and not {"max_pages", "max_bytes"} & {*terms}
    )


def _patches(result: SeedResult, figures: dict[str, Any]) -> Iterator[Fix]:
    if figures.get("missing_pages") or figures.get("missing_embeds"):
        effect = _("Asks the site again for what is missing, and adds it to this harvest.")
        yield Fix("patch", _("Fetch what is missing"), effect, Method.PATCH)
    if result.seed and figures.get("next_step") in (scripts.RETRY, scripts.INSTALL):
        effect = _("Opens those pages in a browser once more, and adds what they load to this harvest.")
        yield Fix("render", _("Try the browser again"), effect, Method.RENDER)


def _of_site(result: SeedResult, site: Site, findings: Findings) -> Iterator[Fix]:
    figures, outcome = findings.figures, result.outcome
    terms = figures.get("terms", {})
    if outcome == "moved" and site.pk and (address := figures.get("redirected_to")):
        effect = _("Changes the site's address to %(url)s and harvests it there, in place of this result.")
        yield Fix("move", _("Follow the move"), effect % {"url": address}, ANEW, {"url": address})
    if not result.seed or site.url != result.seed or outcome in SOUND:
        return
    if outcome == "narrow" and terms.get("scope") != "domain":
        is_domain = "host" in (terms.get("scope"), site.scope) or site.scope == "domain"
        label = (
            _("Widen the scope to the whole domain") if is_domain else _("Widen the scope to the whole site")
        )
        yield Fix("widen", label, _and_later(), Method.RERUN, {"scope": "domain" if is_domain else "host"})
    if figures.get("next_step") == scripts.TURN_ON:
        effect = _("Opens the pages that need scripts in a browser, for this harvest and for later ones.")
        changes = {} if site.render == "always" else {"render": "auto"}
        yield Fix("render", _("Use a browser"), effect, Method.RENDER, changes)
    if outcome == "robots":
        effect = _("Do this only if the law or the owner allows it. It also holds for later harvests.")
        yield Fix("robots", _("Ignore robots.txt"), effect, Method.RERUN, {"robots": "ignore"}, "", True)
    if outcome in ("quota", "depth"):
        yield from _raised_limits(result, site, findings)
    if outcome == "trap" and (patterns := _trap_patterns(findings.listed)):
        most = site.max_pages or max(LEAST_PAGES, GROWTH * figures["pages"])
        effect = _(
            "Stops taking %(patterns)s for an endless series, in this harvest and in later ones. "
            "In case it is endless after all, the site is limited to %(most)s pages."
        ) % {"patterns": ", ".join(patterns), "most": formats.number(most)}
        not_traps = "\n".join(dict.fromkeys([*site.not_traps.splitlines(), *patterns]))
        yield Fix(
            "trap",
            _("Fetch the series, up to %(most)s pages") % {"most": formats.number(most)},
            effect,
            Method.RERUN,
            {"not_traps": not_traps, "max_pages": most},
        )


def _raised_limits(result: SeedResult, site: Site, findings: Findings) -> Iterator[Fix]:
    met = {row["reason"] for row in findings.listed}
    depths = [int(reason[6:]) for reason in met if re.fullmatch(rf"{reasons.DEPTH}:\d+", reason)]
    wanted = []
    if f"{reasons.QUOTA}:max_pages" in met:
        most = max(LEAST_PAGES, _rounded(GROWTH * findings.figures["pages"]))
        wanted.append(("max_pages", most, _("Raise the limit to %(most)s pages"), formats.number))
    if f"{reasons.QUOTA}:max_bytes" in met:
        most = max(LEAST_BYTES, _rounded(GROWTH * (result.size or 0)))
        wanted.append(("max_bytes", most, _("Raise the limit to %(most)s"), formats.size))
    if depths:
        most = max(depths) + MORE_CLICKS
        wanted.append(("max_depth", most, _("Raise the limit to %(most)s clicks"), formats.number))
    for name, most, label, shown in wanted:
        then, now = findings.figures["terms"].get(name), getattr(site, name)
        if name in findings.figures.get("commanded", ()):
            effect = _("Adds the rest to this harvest. The limit was set for this harvest alone.")
            yield Fix(name, label % {"most": shown(most)}, effect, Method.RERUN, {name: most}, lasts=False)
        elif then is not None and (now is None or now > then):  # a curator has chosen since
            yield Fix(name, _("Go on with the site's new limit"), _and_later(), Method.RERUN, {name: now})
        else:
            most = max(most, now or 0)
            yield Fix(name, label % {"most": shown(most)}, _and_later(), Method.RERUN, {name: most})


def _and_later() -> str:
    return _("Adds the rest to this harvest. The setting also holds for later harvests.")


def _rounded(number: int) -> int:
    return round(number, 2 - len(str(number)))


def _trap_patterns(listed: list[dict[str, str]]) -> list[str]:
    """For each host, how the addresses that were cut begin, up to the number that makes them a series."""
    paths = defaultdict(list)
    for row in listed:
        if reasons.cause_of(row["reason"]) == reasons.TRAP:
            host, path = comparable(row["url"])
            paths[host].append(path)
    common = {host: commonprefix(each) for host, each in paths.items()}  # noqa: RUF071
    starts = (host + re.split(r"[^a-z/_-]", path)[0] for host, path in common.items())
    return [pattern for start in starts if is_pattern(pattern := f"{start}*")]
