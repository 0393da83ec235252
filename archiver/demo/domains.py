"""Tells what a broad crawl gave each domain."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from archiver.crawls.log import LogLine
from archiver.demo.sites.house_style import FARM
from archiver.policies.budgets import LEAST
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of


def describe_domains(summary: Mapping[str, Any], log: Sequence[LogLine]) -> Iterator[str]:
    domains = sorted(summary["domains"], key=lambda row: (-row["pages"], row["domain"]))
    width = max(len(row["domain"]) for row in domains)
    yield f"{'':{width}}  pages  linking domains  stop reason"
    for row in domains:
        yield f"{row['domain']:{width}}  {row['pages']:5}  {row['linking_domains']:15}  {row['stop_reason']}"
    yield ""
    yield from _describe_farm(next(row for row in domains if row["domain"] == FARM), log)


def _describe_farm(farm: Mapping[str, Any], log: Sequence[LogLine]) -> Iterator[str]:
    pages = (line for line in log if line.status == 200 and line.mime == "text/html")
    is_farmed = [domain_of(host_of(line.url)) == FARM for line in pages]
    last_honest = max(place for place, farmed in enumerate(is_farmed) if not farmed)
    subdomains = farm["pages"] + sum(farm["skipped"].values())
    yield f"{FARM} is a link farm, which showed {subdomains} subdomains. Their links earn it nothing:"
    yield f"they share the least budget, {LEAST} pages a period, and beyond it only the pace of one host."
    yield (
        f"It had {sum(is_farmed[:last_honest])} pages when all other sites were done, "
        f"and its quota ended it at {farm['pages']}."
    )
