"""Puts a log line's cause in words, with what would let the URL in."""

import re

from archiver.collection.layout import Collection
from archiver.collection.times import iso_second
from archiver.collection.warc.text import one_word
from archiver.crawls.folder import MERGED
from archiver.crawls.log import LogLine
from archiver.curation.why.answer import Answer
from archiver.curation.why.crawl import CrawlFiles
from archiver.curation.why.remedies import again, command, control
from archiver.curation.why.robots import forbidding_line
from archiver.frontier import reasons
from archiver.policies.limits import EVERYWHERE
from archiver.terminal import counted
from archiver.web.urls import host_of, origin_of
from archiver.web.urls.domains import domain_of

Words = tuple[str, str]  # the reason, and the remedy

_FAILURES = {
    reasons.NO_SUCH_HOST: "dns says that its host does not exist",
    reasons.DNS: "the dns lookup of its host failed",
    reasons.CONNECT: "no connection could be made",
    reasons.LOST: "the connection was lost",
    reasons.TIMEOUT: "the fetch ended in a timeout",
    reasons.PROXY: "the proxy could not or would not fetch it",
    reasons.BUSY: "the server kept saying that it was busy",
    reasons.BAD_URL: "it is a bad URL, which cannot be requested",
    reasons.ROBOTS_UNREACHABLE: "the site's robots.txt was unreachable, and nothing is fetched without it",
    reasons.LOGIN_FAILED: "the login at its site failed",
    reasons.COOKIES_EXPIRED: "the cookies for its site have expired, or give no access to it",
    reasons.BLOCKED_ADDRESS: "its host has a blocked address, which is not public",
}
_SCOPES = {
    "page": "the seed {seed} has the scope page, which covers that page alone",
    "prefix": "the seed {seed} has the scope prefix, which covers its own folder and those below",
    "host": "the seed {seed} has the scope host, which covers that host alone",
    "domain": "the seed {seed} has the scope domain, which covers that domain alone",
    "suffix": "its host has none of the crawl's suffixes (tlds=)",
    "no-seed": "no seed covers it",
    "not-followed": "the focused crawl's strategy stopped at {via}, which links here",
    "link-of-example": "it is linked from {via}, an example of what the focused crawl does not want",
    "sitemap": "a focused crawl reads no sitemaps",
    "embed-of-off-topic-page": "it is an embed of {via}, which is off the topic and was not stored",
}
_HARMS = {
    reasons.LOGOUT: "would log out",
    reasons.ACTION: "would change something, or leads to the site's administration",
}
_TRAPS = {
    "long-url": "the URL is too long",
    "repeating-path": "a folder name or query argument keeps repeating",
    "session-id": "it differs from an earlier URL only in a session id",
    "marked": "the site marks such URLs as no content, and a sample bore that out",
    "nothing-new": "pages of this pattern kept bringing nothing new",
}


class Refusal:
    """A log line with a negative status."""

    def __init__(self, collection: Collection, crawl: CrawlFiles, line: LogLine) -> None:
        self._collection, self._crawl, self._line, self._name = collection, crawl.harvest, line, crawl.name
        self._steering = crawl.steering(line.time)
        known = [note for note in line.annotations if reasons.cause_of(note) in reasons.STATUS]
        self._note = next(iter(known or line.annotations), f"status:{line.status}")
        self._cause, _, detail = self._note.partition(":")
        self._detail = detail.replace("%2C", ",")
        self._patch = command(collection, self._crawl.name, "patch", "--url", line.url)
        self._details: dict[str, object] = {
            "time": iso_second(line.time),
            "status": line.status,
            "seed": line.seed or None,
            "annotations": list(line.annotations),
        }

    def answer(self) -> Answer:
        skips = {
            reasons.DISALLOWED: self._robots,
            reasons.SCOPE: self._scope,
            reasons.EXCLUDED: self._excluded,
            reasons.TRAP: self._trap,
            reasons.DEPTH: self._depth,
            reasons.QUOTA: self._quota,
        }
        has_failed = self._cause in _FAILURES or reasons.STATUS[reasons.TRAP] < self._line.status
        reason, remedy = self._failure() if has_failed else skips.get(self._cause, self._dropped)()
        if self._crawl.state.get("job", {}).get("store") == MERGED and "-a crawl=" in remedy:
            remedy += " A merged or exported crawl can be patched, but continued only where it ran."
        return Answer(
            self._line.url,
            "failed" if has_failed else "skipped",
            self._cause,
            reason,
            self._name,
            remedy,
            details=self._details,
        )

    def _again(self, *words: str) -> str:
        return again(self._crawl, *words)

    def _commanded(self, kind: str) -> tuple[str, int] | None:
        """For whom a command had set this quota, and to what. It wins over seed list and settings."""
        quotas = self._steering.quotas
        targets = (*filter(None, [self._line.seed]), domain_of(host_of(self._line.url)), EVERYWHERE)
        return next(((name, quotas[name][kind]) for name in targets if kind in quotas.get(name, {})), None)

    def _raised(self, target: str, kind: str, limit: int) -> str:
        if self._crawl.steering().quotas.get(target) != self._steering.quotas[target]:
            return f"A command has changed that since, so it is judged again when you {self._again()}."
        whose = ("--seed" if "/" in target else "--domain", target) if target else ()
        change = control(self._collection, self._crawl, "quota", *whose, f"--{kind}", str(limit))
        return f"Run {self._patch}, or {change}."

    def _failure(self) -> Words:
        counts = [int(note[:-1]) for note in self._line.annotations if re.fullmatch(r"\d{1,9}t", note)]
        is_untried = self._note.endswith(reasons.GIVEN_UP) or self._cause == reasons.ROBOTS_UNREACHABLE
        tries = self._details["tries"] = max(counts, default=0 if is_untried else 1)
        effort = f"after {tries} {'try' if tries == 1 else 'tries'}" if tries else "without being requested"
        reason = f"It failed {effort}: {_FAILURES.get(self._cause, 'an error occurred')} ({self._note})."
        if self._cause == reasons.BLOCKED_ADDRESS:
            return (
                reason,
                f"If the host is yours, add its network to ARCHIVER_ALLOW_NETWORKS and {self._again()}.",
            )
        if self._cause in reasons.LOGINS:
            return reason, f"Correct the logins file, or save new cookies, and run {self._patch}."
        if self._cause == reasons.BAD_URL:
            return reason, "The link needs mending on the site."
        return reason, f"Once the site answers, run {self._patch}, or {self._again('-a', 'retry=failed')}."

    def _robots(self) -> Words:
        url = self._line.url
        reason = f"{origin_of(url)}/robots.txt disallows it. That file is not in the archive yet."
        if rule := forbidding_line(self._collection, url, self._line.time):
            self._details["robots"] = {**rule._asdict(), "time": iso_second(rule.time)}
            reason = (
                f'Line {rule.number} of robots.txt disallows it: "{rule.text}", in the group '
                f'"User-agent: {rule.group}" of {rule.url} as archived at {iso_second(rule.time)}.'
            )
        is_own = self._line.seed and domain_of(host_of(self._line.seed)) == domain_of(host_of(url))
        edit = f"give the seed {self._line.seed}" if is_own else "add it as a seed with"
        return (
            reason,
            f"If you have the right to, {edit} `ignore` in the column `robots`, and {self._again()}.",
        )

    def _scope(self) -> Words:
        rule = _SCOPES.get(self._detail, "the crawl's rules leave it out")
        rule = rule.format(seed=self._line.seed, via=self._line.via)
        remedy = f"Run {self._patch}, or add it to the seed list and {self._again()}."
        return f"It is out of scope ({self._note}): {rule}.", remedy

    def _excluded(self) -> Words:
        pattern, crawl = self._detail, self._crawl
        if self._note in _HARMS:
            reason = (
                f"The crawler has a login for this site, and the link looks as if it {_HARMS[self._note]}."
            )
            return reason, "If it is a public page, harvest it in a crawl without logins."
        if pattern == "nofollow":
            reason = f"It is excluded: {self._line.via} says nofollow, and ARCHIVER_OBEY_NOFOLLOW is on."
            return reason, f"Run {self._patch}."
        seed = crawl.seeds.get(self._line.seed)
        change = f"remove the pattern there and {self._again()}"
        if any(_is_logged_as(text, pattern) for text in crawl.exclusions):
            source = f"the exclusion list {crawl.settings.get('exclusions') or ''}".rstrip()
        elif seed and any(_is_logged_as(text, pattern) for text in seed.exclude):
            source = f"the column `exclude` on line {seed.line} of the seed list"
        elif given := [text for text in crawl.steering().exclusions if _is_logged_as(text, pattern)]:
            source = "`archiver control`"
            change = control(self._collection, crawl, "exclude", "--undo", *given)
        else:
            source, change = "a list or command that no longer has it", self._again()
        self._details |= {"pattern": pattern, "source": source}
        remedy = f"Unless it is an owner's opt-out, {change}."
        return f'It is excluded by the pattern "{pattern}", from {source}.', remedy

    def _trap(self) -> Words:
        sign = _TRAPS.get(reasons.cause_of(self._detail), "it looks endless")
        pattern = self._line.url.partition("//")[2].partition("?")[0].partition(",")[0].partition(";")[0]
        remedy = f"If it is a real page, {self._again('-s', f'ARCHIVER_NOT_TRAPS={pattern}')}."
        return f"It was cut as a trap ({self._detail}): {sign}.", remedy

    def _depth(self) -> Words:
        if not self._detail.isdecimal():
            return f"It lies beyond the greatest depth of {self._detail}.", f"Run {self._patch}."
        reason = f"It lies deeper than the depth limit of {counted(int(self._detail), 'link')} from the seed."
        self._details["limit"] = int(self._detail)
        # A page that only a sitemap names counts as two links away.
        depth = max(int(self._detail) + 1, self._line.hop_path.count("L") + 2 * ("M" in self._line.hop_path))
        if commanded := self._commanded("depth"):
            return reason, self._raised(commanded[0], "depth", depth)
        if (seed := self._crawl.seeds.get(self._line.seed)) and seed.max_depth is not None:
            return reason, f"Raise max_depth on line {seed.line} of the seed list and {self._again()}."
        return reason, f"Run {self._patch}, or {self._again('-s', f'DEPTH_LIMIT={depth}')}."

    def _quota(self) -> Words:
        if self._detail == "guesses":
            return "It is a guess, and its host has had its share of those.", f"Run {self._patch}."
        if self._detail in ("beacons", "polls"):
            return "A script asked for it, and such requests to its address kept bringing nothing.", ""
        name, unit = self._detail, self._detail.removeprefix("max_")
        if commanded := self._commanded(unit):
            target, most = commanded
            self._details["limit"] = most
            reason = f"The quota that `archiver control` set for {target or 'every domain'} was reached"
            return f"{reason}: {name} is {most}.", self._raised(target, unit, max(most * 2, 1))
        seed = self._crawl.seeds.get(self._line.seed)
        if seed and (limit := getattr(seed, name, None)) is not None:
            owner = f"the seed {seed.url}"
            change = f"raise {name} on line {seed.line} of the seed list and {self._again()}"
        elif limit := self._crawl.settings.get("limits", {}).get(f"domain_{unit}"):
            owner = f"the domain {domain_of(host_of(self._line.url))}"
            change = self._again("-s", f"ARCHIVER_DOMAIN_MAX_{unit.upper()}={limit * 2}")
        else:
            return f"The quota {name} was reached.", f"Run {self._patch}."
        self._details["limit"] = limit
        return f"The quota of {owner} was reached: {name} is {limit}.", f"Run {self._patch}, or {change}."

    def _dropped(self) -> Words:
        if self._note == reasons.OFF_TOPIC:
            reason = "It was fetched, judged off-topic and dropped, as the crawl has off_topic=drop."
        elif self._detail.startswith("type="):
            mime = self._detail.removeprefix("type=")
            reason = f"It was dropped for its type, {mime}, as the crawl has content=html."
        else:
            reason = f"It was dropped by a spider, middleware or pipeline ({self._note})."
        return reason, f"Run {self._patch}."


def _is_logged_as(pattern: str, logged: str) -> bool:
    return one_word(pattern).replace("%2C", ",") == logged
