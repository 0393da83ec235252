"""Hands each message to the part that deals with it, after one read for all that the batch needs."""

from archiver.frontier import keys
from archiver.frontier.cache import Cache
from archiver.frontier.entry import PAGE, RENDER, ROBOTS, Entry
from archiver.frontier.host import Domain, Host
from archiver.frontier.intake import Intake
from archiver.frontier.lifecycle import Lifecycle
from archiver.frontier.messages import (
    Await,
    Ended,
    Message,
    Relay,
    RenderAfterAll,
    RobotsAnswer,
    Vote,
    Vouch,
    Wake,
)
from archiver.frontier.prerequisites import Prerequisites
from archiver.frontier.rules import Budgets
from archiver.frontier.waiting import Waiting
from archiver.frontier.workbench import Workbench
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

_WITHOUT_URL = (Vote, RobotsAnswer, RenderAfterAll, Relay)


class Delivery:
    def __init__(
        self,
        cache: Cache,
        workbench: Workbench,
        intake: Intake,
        lifecycle: Lifecycle,
        prerequisites: Prerequisites,
        waiting: Waiting,
        budgets: Budgets | None,
    ) -> None:
        self._waiting = waiting
        self._cache, self._workbench, self._budgets = cache, workbench, budgets
        self._intake, self._lifecycle, self._prerequisites = intake, lifecycle, prerequisites

    async def deliver(self, messages: list[Message], now: float) -> None:
        """Their hosts must be in the cache."""
        hosts = self._cache.hosts
        await self._cache.load_entries(self._unknown_urls(messages))
        if self._budgets:
            for domain in await self._cache.new_backers(self._domain_links(messages)):
                domain.backers += 1
        touched = set()
        for message in messages:
            host = hosts[message.host]
            if isinstance(message, Entry) and message.role not in (ROBOTS, RENDER):
                if self._intake.receive(message, host, now):
                    touched.add(host)
            else:
                self._attend(message, host, now)
                touched.add(host)
        for host in touched:
            host.used = now
            if not host.asleep:
                self._workbench.place(host, now)

    def _attend(self, message: Message, host: Host, now: float) -> None:
        self._cache.changed_hosts.add(host)
        host.asleep = False
        if isinstance(message, Entry):
            (self._waiting if message.role == RENDER else self._prerequisites).receive(message, host, now)
        elif isinstance(message, Await):
            self._waiting.attend(message, host, now)
        elif isinstance(message, Ended):
            self._waiting.ended(message, host, now)
        elif isinstance(message, RenderAfterAll):
            self._waiting.render_after_all(message, host)
        elif isinstance(message, Relay):
            self._waiting.news.append(message)
        elif isinstance(message, Vote):
            if self._budgets:
                self._budgets.back(host.domain)
                self._cache.changed_domains.add(host.domain)
        elif isinstance(message, RobotsAnswer):
            self._prerequisites.learn(message, host, now)
        elif entry := host.queue.entries.get(message.url):
            if isinstance(message, Wake):
                self._lifecycle.wake(entry, host, now)
            elif isinstance(message, Vouch):
                self._intake.vouch(entry, host, now)
            else:
                self._intake.rescore(entry, host, message.score)

    def _unknown_urls(self, messages: list[Message]) -> set[tuple[str, str]]:
        hosts, wanted = self._cache.hosts, set()
        for message in messages:
            if not isinstance(message, _WITHOUT_URL) and message.url not in hosts[message.host].queue.entries:
                wanted.add((message.host, message.url))
                if isinstance(message, Entry) and (alias := message.get(keys.ALIAS)):
                    wanted.add((message.host, alias))
        return wanted

    def _domain_links(self, messages: list[Message]) -> set[tuple[Domain, str]]:
        """The (target, source) pairs of domains among these links that may be new."""
        pairs = {
            (message.host, message.via)
            for message in messages
            if type(message) is Entry and message.backlinks and message.role == PAGE
        }
        links = ((self._cache.hosts[host].domain, domain_of(host_of(via))) for host, via in pairs)
        return {
            (target, source)
            for target, source in links
            if source != target.name and source not in target.known_backers
        }
