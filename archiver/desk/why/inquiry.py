"""Weighs what a collection's crawls know about a URL."""

from typing import Any
from urllib.parse import unquote_to_bytes

from archiver.collection.crawl_files import crawls_of
from archiver.collection.crawl_log import LogLine
from archiver.collection.layout import Collection, crawl_of
from archiver.collection.statuses import is_error
from archiver.collection.times import iso_second
from archiver.desk.crawls import pick_crawl
from archiver.desk.why.address import ancestors, likeliest, readings
from archiver.desk.why.answer import Answer, Hop
from archiver.desk.why.causes import Refusal
from archiver.desk.why.crawl import CrawlFiles, note_of
from archiver.desk.why.remedies import command, for_pending
from archiver.desk.why.search import Indexed, indexed
from archiver.desk.why.stored import REVISIT, read_response
from archiver.desk.why.unseen import link_words, links_to, obstacles
from archiver.policies.scope import MAX_REDIRECTS
from archiver.terminal import counted
from archiver.web.urls import origin_of


def explain(collection: Collection, text: str, crawl: str | None = None) -> Answer:
    """What became of the URL in `text`, in one crawl or in all."""
    inquiry = _Inquiry(collection, crawl)
    urls = readings(text)
    # The same address may have been escaped in another way.
    urls += [
        capture.url
        for url in urls
        for capture in inquiry.alike(url)
        if unquote_to_bytes(capture.url) == unquote_to_bytes(url)
    ]
    answers = [answer for url in dict.fromkeys(urls) if (answer := inquiry.fate(url))]
    if not answers:
        return inquiry.unseen(max(likeliest(text), key=inquiry.knows_site))
    answer = min(answers, key=lambda answer: answer.state != "captured")
    inquiry.follow_redirects(answer)
    return answer


class _Inquiry:
    def __init__(self, collection: Collection, name: str | None) -> None:
        folders = [pick_crawl(collection, name)] if name else crawls_of(collection)
        self._collection, self._names = collection, {name} if name else None
        self._crawls = [CrawlFiles(folder) for folder in folders]

    def alike(self, url: str) -> list[Indexed]:
        found = indexed(self._collection, url)
        return [capture for capture in found if not self._names or crawl_of(capture.warc) in self._names]

    def knows_site(self, url: str) -> bool:
        """Whether the site has answered under this scheme."""
        robots = f"{origin_of(url)}/robots.txt"
        return any(found.line.status > 0 for crawl in self._crawls for found in crawl.lines(robots))

    def fate(self, url: str) -> Answer | None:
        """None if no crawl has met the URL."""
        lines = [(crawl, found) for crawl in self._crawls for found in crawl.lines(url)]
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
            elif is_error(last["status"]):
                patch = command(self._collection, last["crawl"], "patch", "--url", url)
                answer.remedy = f"That is an error page. To try again, run {patch}."
            return answer
        if pending := self._pending(url):
            if lines:
                earlier = Refusal(self._collection, lines[-1][0], lines[-1][1].line).answer()
                pending.notes.append(f"It was {earlier.state} before, and is queued again. {earlier.reason}")
            return pending
        if not lines:
            return None
        crawl, found = lines[-1]
        answer = Refusal(self._collection, crawl, found.line).answer()
        answer.hops = crawl.hops_of(found)
        return answer

    def follow_redirects(self, answer: Answer) -> None:
        step: Answer | None = answer
        chain: dict[str, str] = {}
        while step and step.captures and (target := step.captures[-1]["location"]):
            if target in (answer.url, *chain) or len(chain) > MAX_REDIRECTS:
                answer.notes.append(f"The redirects go on to {target}, and do not end.")
                break
            step = self.fate(target)
            chain[target] = step.state if step else "unseen"
            answer.notes.append(
                f"It redirects to {target}. {step.reason if step else 'No crawl has met that.'}"
            )
            answer.remedy = step.remedy if step and step.remedy else answer.remedy
        if chain:
            answer.details["redirects"] = [{"url": url, "state": state} for url, state in chain.items()]

    def unseen(self, url: str) -> Answer:
        # A patch has no scope to speak of, so a harvest is asked where there is one.
        harvests = [crawl for crawl in self._crawls if crawl.harvest is crawl]
        crawl = next(reversed(harvests or self._crawls), None)
        links = links_to(self._collection, self._names, url)
        answer = Answer(url, "unseen", "unseen", f"No crawl has met it: {link_words(links, crawl)}.")
        answer.remedy = (
            f"Run {command(self._collection, crawl.name if crawl else None, 'patch', '--url', url)}."
        )
        near = list(dict.fromkeys(capture.url for capture in self.alike(url)))
        answer.notes += [f"Did you mean {other}? That was captured." for other in near]
        answer.notes += obstacles(self._collection, crawl, url)
        answer.details = {"linked_from": links, "near_misses": near, "ancestor": None}
        if above := next(filter(None, map(self.fate, ancestors(url))), None):
            answer.notes.append(f"The nearest known page above it is {above.url}. {above.reason}")
            answer.details["ancestor"] = {"url": above.url, "state": above.state}
        return answer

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
                        "type": pair[1].mime if pair else stored.mime,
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
                "warc": None,
                "offset": None,
                "crawl": name,
            }
            for name, line in unmatched
        ]
        return sorted(captures, key=lambda capture: str(capture["time"]))
