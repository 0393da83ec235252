"""The scope of a refresh of imported harvests, whose seeds are not known."""

from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.policies.scope import Decision, Scope
from archiver.web.urls import origin_of


class HeldScope(Scope):
    """The URLs that the collection holds, and what it takes to show them. No link leads to a new page."""

    is_selective = False

    def cover(self, entry: Entry) -> str | None:
        return super().cover(entry) or ("held" if entry.get(keys.KNOWN) else None)

    def decide(self, entry: Entry) -> Decision:
        if entry.get(keys.KNOWN) and not entry.seed:
            entry.seed = origin_of(entry.url) + "/"  # so that reports go by site
        return super().decide(entry)
