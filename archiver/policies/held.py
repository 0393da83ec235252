"""The scope of a refresh of imported harvests, whose seeds are not known."""

from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.policies.scope import Scope


class HeldScope(Scope):
    """The URLs that the collection holds, and what it takes to show them. No link leads to a new page."""

    is_selective = False

    def cover(self, entry: Entry) -> str | None:
        return super().cover(entry) or ("held" if entry.get(keys.KNOWN) else None)
