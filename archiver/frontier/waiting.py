"""What leads and messages do to renders, and to the entries that renders wait for."""

from archiver.frontier import keys, reasons
from archiver.frontier.cache import Cache
from archiver.frontier.entry import EMBED, Entry
from archiver.frontier.host import Host
from archiver.frontier.intake import Intake
from archiver.frontier.lifecycle import Lifecycle
from archiver.frontier.messages import Await, Ended, Message, RenderAfterAll, Wake
from archiver.frontier.router import MessageRouter
from archiver.frontier.states import DONE, HELD, QUEUED, TAKEN, WAITING
from archiver.web.urls import host_of


class Waiting:
    def __init__(self, cache: Cache, router: MessageRouter, intake: Intake, lifecycle: Lifecycle) -> None:
        self._cache, self._router, self._intake, self._lifecycle = cache, router, intake, lifecycle
        self.news: list[Message] = []  # for the renders under way
        self.last_asked = 0.0

    # At a queue of renders

    def receive(self, render: Entry, queue: Host, now: float) -> None:
        known = queue.queue.entries.get(render.url)
        embeds = render.pop(keys.AWAITED)
        is_wanted = known and known.state == HELD and not render.reason
        if known is None:
            if render.reason == reasons.PASSED_OVER:
                _list_as_passed_over(render, queue)
            self._lifecycle.admit(render, queue, now)
        elif is_wanted or (known.state == DONE and render.get(keys.AGAIN) and not render.reason):
            render.set(keys.PASSED_BEFORE, known.get(keys.PASSED_BEFORE, ""))
            self._lifecycle.readmit(known, render, queue, now)
        else:
            return
        if embeds and render.state == QUEUED:
            render.set(keys.AWAITED, embeds)
            self._lifecycle.suspend(render, queue)
            self._router.send_all(Await(host_of(url), url, render.url) for url in embeds)

    def render_after_all(self, message: RenderAfterAll, queue: Host) -> None:
        if last := queue.patterns.pop(message.signature, ""):
            self._router.send(Wake(queue.name, last))

    def ended(self, message: Ended, queue: Host, now: float) -> None:
        render = queue.queue.entries.get(message.url)
        if not render or message.request not in (awaited := render.get(keys.AWAITED, ())):
            return
        if render.state == TAKEN:
            self.news.append(message)
        # A page is rendered once without what is delayed, so that its links need not wait.
        if not message.is_delayed or (render.state == WAITING and not render.has(keys.HAS_SHOWN)):
            render.set(keys.AWAITED, [url for url in awaited if url != message.request])
            self._cache.change(render, queue)
            if render.state == WAITING and not render.get(keys.AWAITED):
                self._lifecycle.wake(render, queue, now)

    # At the host of a request

    def attend(self, message: Await, host: Host, now: float) -> None:
        if message.lead:
            self.last_asked = now
            self._ask(Entry.decode(message.lead), host, now)
        entry = host.queue.entries.get(message.url)
        if not (entry and entry.is_pending):
            self._router.send(Ended.of(message.render, message.url, entry.reason if entry else ""))
            return
        if message.render not in (waiters := entry.get(keys.WAITERS, ())):
            entry.set(keys.WAITERS, [*waiters, message.render])
            self._lifecycle.rerank(entry, host)
        if entry.state == WAITING or host.strikes or host.refusals.is_banned:
            self._router.send(Ended.of(message.render, message.url, is_delayed=True))

    def _ask(self, lead: Entry, host: Host, now: float) -> None:
        known = host.queue.entries.get(lead.url)
        if known and known.is_pending:
            if not (known.is_guess or known.role == EMBED) or known.state == TAKEN:
                return  # it stays what it is, and is only hurried
            if (scripted := lead.get(keys.SCRIPTED)) and not (
                known.has(keys.SCRIPTED) or known.has(keys.REQUEST)
            ):
                known.role = EMBED
                known.set(keys.SCRIPTED, scripted)
        elif known and known.reason == f"{reasons.QUOTA}:guesses":
            lead.set(keys.AGAIN, True)
        self._intake.receive(lead, host, now)


def _list_as_passed_over(render: Entry, queue: Host) -> None:
    """Each names the one before it, so the queue need only know the last."""
    signature = render.get(keys.SIGNATURE, "")
    render.set(keys.PASSED_BEFORE, queue.patterns.get(signature, ""))
    queue.patterns[signature] = render.url
