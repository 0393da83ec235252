"""Weighs what a collection's crawls know about a URL."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any
from urllib.parse import unquote_to_bytes

from archiver.collection.access import Access
from archiver.collection.indexes.cdxj import REVISIT
from archiver.collection.indexes.search import Indexed, imported_metadata, indexed, read_response
from archiver.collection.layout import Collection, crawl_of
from archiver.collection.statuses import is_error
from archiver.collection.times import iso_second
from archiver.crawls.control import Steering
from archiver.crawls.folder import crawls_of, is_imported_crawl, is_on_redis, patches_of, pick_crawl
from archiver.crawls.log import LogLine
from archiver.crawls.machines import MERGE
from archiver.curation.why.address import ancestors, likeliest, readings
from archiver.curation.why.answer import Answer, Hop
from archiver.curation.why.causes import Refusal
from archiver.curation.why.crawl import CrawlFiles, kind_of, note_of
from archiver.curation.why.remedies import command, for_pending
from archiver.curation.why.rendering import tell_capture, tell_render
from archiver.curation.why.unseen import link_words, links_to, obstacles
from archiver.frontier import reasons
from archiver.frontier.renders import queue_of
from archiver.frontier.states import DONE
from archiver.policies.scope import MAX_REDIRECTS
from archiver.terminal import counted
from archiver.web.urls import host_of, origin_of
from archiver.web.urls.surt import surt

_GUESSED = (
    "No page links to it. The crawler guessed it, from a script or because many sites have it, "
    "so a harvest is complete without it."
)


def explain(collection: Collection, text: str, crawl: str | None = None) -> Answer:
    """What became of the URL in `text`, in one crawl with its patches, or in all."""
    fragment = text.strip().partition("#")[2]
    answer = _best_answer(_Lookup(collection, crawl, fragment if fragment[:1] in "/!" else ""), text)
    access = Access.of(collection)
    urls = [answer.url, *(step["url"] for step in answer.details.get("redirects", ()))]
    if hiding := [(url, entry) for url in urls for entry in access.covering(surt(url))]:
        url, entry = hiding[0]
        answer.details["takedown"] = {"url": url, "entry": entry.text}
        answer.notes.insert(
            0,
            f"{'It' if url == answer.url else url} is taken down by the entry {entry.text} in "
            f"{entry.path.name}: what is captured of it is kept, but shown nowhere.",
        )
    return answer


def _best_answer(lookup: "_Lookup", text: str) -> Answer:
    urls = readings(text)
    # The same address may have been escaped in another way.
    urls += [
        capture.url
        for url in urls
        for capture in lookup.alike(url)
        if unquote_to_bytes(capture.url) == unquote_to_bytes(url)
    ]
    answers = [answer for url in dict.fromkeys(urls) if (answer := lookup.find(url))]
    if not answers:
        return lookup.unseen(max(likeliest(text), key=lookup.knows_site))
    answer = min(answers, key=lambda answer: answer.state != "captured")
    lookup.follow_redirects(answer)
    if [hop.kind for hop in answer.hops if hop.kind != "redirect"][-1:] == ["guess"]:
        answer.notes.append(_GUESSED)
    return answer


class _Lookup:
    def __init__(self, collection: Collection, name: str | None, route: str) -> None:
        self._route = route
        folders = [pick_crawl(collection, name)] if name else crawls_of(collection)
        folders += patches_of(folders[0]) if name else []
        self._collection, self._names = collection, {folder.name for folder in folders} if name else None
        self._imported = {folder.name for folder in folders if is_imported_crawl(folder)}
        self._crawls = [CrawlFiles(folder) for folder in folders if folder.name not in self._imported]

    def alike(self, url: str) -> list[Indexed]:
        found = indexed(self._collection, url)
        return [capture for capture in found if not self._names or crawl_of(capture.warc) in self._names]

    def knows_site(self, url: str) -> bool:
        """Whether the site has answered under this scheme."""
        robots = f"{origin_of(url)}/robots.txt"
        return any(found.line.status > 0 for crawl in self._crawls for found in crawl.lines(robots))

    def find(self, url: str) -> Answer | None:
        """None if no crawl has met the URL."""
        lines = [(crawl, found) for crawl in self._crawls for found in crawl.lines(url) or crawl.posts(url)]
        lines.sort(key=lambda pair: pair[1].line.time)
        fetched = [(crawl, found) for crawl, found in lines if found.line.status > 0]
        if captures := self._captures(url, [(crawl, found.line) for crawl, found in fetched]):
            last = captures[-1]
            reason = f"It was captured {counted(len(captures), 'time')}, last with status {last['status']}."
            answer = Answer(url, "captured", "captured", reason, last["crawl"], captures=captures)
            answer.hops = fetched[-1][0].hops_of(fetched[-1][1]) if fetched else [Hop(url, "unknown")]
            if lines and (line := lines[-1][1].line).status <= 0:
                latest = Refusal(self._collection, lines[-1][0], line).answer()
                answer.notes.append(
                    f"The latest attempt, in {latest.crawl}, did not capture it. {latest.reason}"
                )
                answer.remedy = latest.remedy
            elif last["crawl"] in self._imported:
                answer.notes += self._of_import(answer)
            elif is_error(last["status"]):
                patch = command(self._collection, last["crawl"], "patch", "--url", url)
                answer.remedy = f"That is an error page. To try again, run {patch}."
            if fetched:
                self._tell_scripts(answer, fetched[-1][1].line)
            return answer
        if elsewhere := self._elsewhere(url, is_logged=bool(lines)):
            return elsewhere
        if pending := self._pending(url):
            if lines:
                earlier = Refusal(self._collection, lines[-1][0], lines[-1][1].line).answer()
                pending.notes.append(f"It was {earlier.state} before, and is queued again. {earlier.reason}")
            return pending
        if not lines:
            return self._added(url) or self._unreached_seed(url)
        crawl, found = lines[-1]
        if found.line.status == reasons.STATUS[reasons.SCOPE] and (
            added := self._added(url, found.line.time)
        ):
            return added
        answer = Refusal(self._collection, crawl, found.line).answer()
        answer.hops = crawl.hops_of(found)
        tell_capture(answer, found.line)
        return answer

    def _of_import(self, answer: Answer) -> Iterator[str]:
        """Such a harvest has no log, but its records may say where the crawler found the URL."""
        last = answer.captures[-1]
        yield f"{last['crawl']} was imported, so only its captures are known, and not the crawler's log."
        if not self._collection.warc_path(last["warc"]).exists():
            yield "Its file cannot be reached, so it does not replay. `archiver verify` says where that was."
        about = imported_metadata(self._collection, last["warc"], last["offset"])
        if about.get("original") == "missing":
            yield "That capture is a revisit whose original is in no imported file, so it does not replay."
        if via := about.get("via"):
            answer.hops = [Hop(via, "unknown"), Hop(answer.url, kind_of(about.get("hopsfromseed", "?")))]
        else:
            answer.hops = []

    def _tell_scripts(self, answer: Answer, line: LogLine) -> None:
        tell_capture(answer, line)
        url = f"{answer.url}#{self._route}"
        if self._route and not any(crawl.lines(url) for crawl in self._crawls):
            answer.notes.append(
                f"The route #{self._route} was not rendered. What follows is of the page without it."
            )
            url = f"{answer.url}#"
        renders = [found.line for crawl in self._crawls for found in crawl.lines(url)]
        is_pending = any(crawl.waiting(url, queue_of(host_of(url))) for crawl in self._crawls)
        patch = command(self._collection, answer.crawl, "patch")
        tell_render(answer, line, max(renders, key=lambda one: one.time, default=None), is_pending, patch)

    def follow_redirects(self, answer: Answer) -> None:
        step: Answer | None = answer
        chain: dict[str, str] = {}
        while step and step.captures and (target := step.captures[-1]["location"]):
            if target in (answer.url, *chain) or len(chain) > MAX_REDIRECTS:
                answer.notes.append(f"The redirects go on to {target}, and do not end.")
                break
            step = self.find(target)
            chain[target] = step.state if step else "unseen"
            answer.notes.append(
                f"It redirects to {target}. {step.reason if step else self._unmet('that') + '.'}"
            )
            answer.remedy = step.remedy if step and step.remedy else answer.remedy
        if chain:
            answer.details["redirects"] = [{"url": url, "state": state} for url, state in chain.items()]

    def unseen(self, url: str) -> Answer:
        # A patch has no scope to speak of, so a harvest is asked where there is one.
        harvests = [crawl for crawl in self._crawls if crawl.harvest is crawl]
        crawl = next(reversed(harvests or self._crawls), None)
        links = links_to(self._collection, self._names, url)
        patch = command(self._collection, crawl.name if crawl else None, "patch", "--url", url)
        answer = Answer(url, "unseen", "unseen", f"{self._unmet('it')}.")
        if self._obstacles:
            answer.remedy = f"Ask again where the frontier can be reached, or {MERGE} and ask there."
            if not any(is_on_redis(crawl.folder) for crawl in self._crawls if crawl.name in self._obstacles):
                answer.remedy = f"It may be pending where the crawl ran. To fetch it here, run {patch}."
        elif self._imported and not crawl:
            linked = f"{links[0]['source_url']} links to it" if links else "no captured page links to it"
            answer.reason = f"It is in no imported file, {'though' if links else 'and'} {linked}."
            answer.remedy = "To capture it as it is today, harvest it with `archiver crawl`."
        else:
            answer.reason, answer.remedy = (
                f"No crawl has met it: {link_words(links, crawl)}.",
                f"Run {patch}.",
            )
        if self._imported:
            answer.notes.append("An imported harvest has no log: its crawler may have skipped it, or failed.")
        near = list(dict.fromkeys(capture.url for capture in self.alike(url)))
        answer.notes += [f"Did you mean {other}? That was captured." for other in near]
        answer.notes += obstacles(self._collection, crawl, url)
        answer.details = {"linked_from": links, "near_misses": near, "ancestor": None}
        if self._obstacles:
            answer.details["unasked"] = self._obstacles
        if above := next(filter(None, map(self.find, ancestors(url))), None):
            answer.notes.append(f"The nearest known page above it is {above.url}. {above.reason}")
            answer.details["ancestor"] = {"url": above.url, "state": above.state}
        return answer

    @cached_property
    def _obstacles(self) -> dict[str, str]:
        """By crawl, why its frontier did not answer. Known once `find` has asked."""
        return {crawl.name: obstacle for crawl in self._crawls if (obstacle := crawl.obstacle())}

    def _unmet(self, what: str) -> str:
        if not self._obstacles:
            return f"No crawl has met {what}"
        errors = "; ".join(dict.fromkeys(self._obstacles.values()))
        return f"This collection has no record of {what}, and the frontier could not be asked: {errors}"

    def _elsewhere(self, url: str, is_logged: bool) -> Answer | None:
        """What another machine made of it. Its refusal yields to one that is logged here."""
        ended = [(crawl, entry) for crawl in self._crawls if (entry := crawl.ended_elsewhere(url))]
        if captured := [(crawl, entry) for crawl, entry in ended if entry.state == DONE]:
            crawl, entry = captured[-1]
            what = "it" if entry.depth else "it, or the same URL with a session id"
            answer = Answer(url, "captured", "captured", f"Another machine captured {what}.", crawl.name)
            answer.hops = [Hop(url, "unknown")]
        elif ended and not is_logged and not self._pending(url):
            crawl, entry = ended[-1]
            cause = reasons.cause_of(entry.reason)
            if cause in reasons.FAILURES:
                answer = Answer(url, "failed", cause, f"It failed on another machine ({entry.reason}).")
            else:
                answer = Answer(url, "skipped", cause, f"Another machine skipped it ({entry.reason}).")
            answer.crawl, answer.hops = crawl.name, crawl.hops(url, entry.path, entry.via, entry.seed)
        else:
            return None
        answer.remedy = f"For the details, {MERGE} and ask there."
        return answer

    def _added(self, url: str, since: float = 0) -> Answer | None:
        """A seed from `archiver control` enters the queue only when a worker runs."""
        for crawl in reversed(self._crawls):
            later = Steering(given for given in crawl.steering().commands if given.serial / 1e9 > since)
            if any(seed.url == url for seed in later.seeds) and crawl.name not in self._obstacles:
                reason = "`archiver control` added it as a seed, and the crawl has yet to take it up."
                remedy = for_pending(self._collection, crawl)
                return Answer(url, "pending", "pending", reason, crawl.name, remedy, [Hop(url, "seed")])
        return None

    def _unreached_seed(self, url: str) -> Answer | None:
        for crawl in reversed(self._crawls):
            if not (is_on_redis(crawl.folder) and crawl.name in self._obstacles) and crawl.is_unreached_seed(
                url
            ):
                reason = "It is on the seed list, and the crawl has not come to it."
                remedy = for_pending(self._collection, crawl)
                return Answer(url, "pending", "pending", reason, crawl.name, remedy, [Hop(url, "seed")])
        return None

    def _pending(self, url: str) -> Answer | None:
        for crawl in reversed(self._crawls):
            if entry := crawl.waiting(url):
                effort = f", after {counted(entry.attempts, 'failed attempt')}" if entry.attempts else ""
                answer = Answer(url, "pending", "pending", f"It is pending in the queue{effort}.", crawl.name)
                answer.hops = crawl.hops(url, entry.path, entry.via, entry.seed)
                answer.remedy = for_pending(self._collection, crawl)
                return answer
        return None

    def _captures(self, url: str, lines: list[tuple[CrawlFiles, LogLine]]) -> list[dict[str, Any]]:
        """The index says where a capture is. The log adds to that, and alone knows those in open WARCs."""
        captures, unmatched = [], [(crawl.name, line) for crawl, line in lines]
        for stored in self.alike(url):
            if stored.url == url:
                name, response = crawl_of(stored.warc), read_response(self._collection, stored)
                own = [pair for pair in unmatched if pair[0] == name]
                pair = min(own, key=lambda pair: abs((pair[1].started or 0) - stored.time), default=None)
                if pair:
                    unmatched.remove(pair)
                captures.append(
                    {
                        "time": iso_second(stored.time),
                        "status": stored.status,
                        "type": pair[1].mime if pair else response.mime or stored.mime,
                        "size": pair[1].size if pair else None,
                        "revisit": stored.mime == REVISIT,
                        "truncated": response.truncated,
                        "location": response.location,
                        "warc": stored.warc,
                        "offset": stored.offset,
                        "crawl": name,
                    }
                )
        captures += [
            {
                "time": iso_second(line.started or line.time),
                "status": line.status,
                "type": line.mime,
                "size": line.size,
                "revisit": bool(note_of(line, "duplicate")),
                "truncated": note_of(line, "truncated"),
                "location": None,
                **({"method": "POST"} if "#POST-" in line.url else {}),
                "warc": None,
                "offset": None,
                "crawl": name,
            }
            for name, line in unmatched
        ]
        return sorted(captures, key=lambda capture: (str(capture["time"]), bool(capture["revisit"])))
