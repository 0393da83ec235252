"""The states of a URL, and every way from one to another.

`Entry.move` is the only code that changes a state, and refuses what this table lacks. lifecycle.py does the
work that goes with each event. A request for robots.txt is not remembered as a URL, and has no states.
"""

from typing import Final, Literal

# These strings are stored with a crawl.
State = Literal["new", "queued", "taken", "waiting", "held", "done"]
NEW: Final = "new"  # a lead: the rules have yet to judge it
QUEUED: Final = "queued"
TAKEN: Final = "taken"  # being fetched, or rendered
WAITING: Final = "waiting"  # out of the queue until a Wake arrives, or a render's requests have ended
HELD: Final = "held"  # skipped or failed, for the entry's `reason`
DONE: Final = "done"  # its records are on disk

Event = Literal["admit", "take", "requeue", "wait", "wake", "hold", "finish", "reopen"]

TRANSITIONS: Final[dict[State, dict[Event, State]]] = {
    NEW: {
        "admit": QUEUED,
        "hold": HELD,  # a rule keeps it out
    },
    QUEUED: {
        "take": TAKEN,
        "requeue": QUEUED,  # it looks like a trap and goes further back, or another seed takes it over
        "wait": WAITING,  # for another try at its origin's robots.txt, or for its page's embeds
        "hold": HELD,  # at its turn a rule keeps it out, or its host is known to fail
        "finish": DONE,  # it is the robots.txt that has just been archived, or a recheck that cannot go
    },
    TAKEN: {
        "requeue": QUEUED,  # to be fetched again without a wait
        "wait": WAITING,  # for a retry, or for its page's requests
        "hold": HELD,  # the last try failed, or the response is not stored
        "finish": DONE,
    },
    WAITING: {
        "wake": QUEUED,
    },
    HELD: {
        "reopen": NEW,  # the rules have changed, it is reached in a better way, or it is asked for again
    },
    DONE: {
        "reopen": NEW,  # it is asked for again
    },
}

# The crawl has not finished while a URL is in one of these.
PENDING: Final = frozenset({QUEUED, TAKEN, WAITING})

# What a commit stores in place of a state that only holds in this process, and so where a crash leaves it.
STORED_AS: Final[dict[State, State]] = {TAKEN: QUEUED}
