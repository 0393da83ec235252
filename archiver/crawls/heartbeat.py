"""What a worker tells of itself at each commit, for `archiver status` and `archiver control`."""

import json
from typing import NamedTuple

from archiver.formats import refuse_newer
from archiver.frontier.store import Store

FORMAT_VERSION = 1
NOTE_PREFIX = "pulse/"
PAUSES_NOTE = "status/pauses"  # the settings that pauses come from, under the names of settings.json


class Heartbeat(NamedTuple):
    time: float
    machine: str
    process: int
    commands: int  # how many it obeys
    fetching: int
    urls_per_second: float  # of the whole crawl, lately
    bytes_per_second: float
    free_bytes: int
    outage: str  # the last error, while the network seems to be down

    def as_note(self, worker: str) -> dict[str, str]:
        return {NOTE_PREFIX + worker: json.dumps([FORMAT_VERSION, *self])}


async def read_heartbeats(store: Store) -> dict[str, Heartbeat]:
    beats = {}
    for name, note in (await store.values(NOTE_PREFIX)).items():
        version, *fields = json.loads(note)
        refuse_newer("a worker's status", version, FORMAT_VERSION)
        beats[name.removeprefix(NOTE_PREFIX)] = Heartbeat(*fields)
    return beats
