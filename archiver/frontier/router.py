"""Sorts messages into those for this worker and those that go through the store."""

from collections.abc import Iterable

from archiver.frontier.messages import Message, decode_message, encode_message
from archiver.frontier.store import SHARDS, Batch, IncomingMessage, OutgoingMessage, shard_of
from archiver.web.urls.domains import domain_of


class MessageRouter:
    def __init__(self) -> None:
        self.shards: frozenset[int] = frozenset()  # those that this worker serves
        self.inbox: list[Message] = []
        self._sent: list[OutgoingMessage] = []
        self._read: list[IncomingMessage] = []

    def send(self, message: Message, due: float = 0.0) -> None:
        if not due and self.serves(message.host):
            self.inbox.append(message)
        else:
            self._sent.append(encode_message(message, due))

    def send_all(self, messages: Iterable[Message]) -> None:
        if len(self.shards) == SHARDS:
            self.inbox += messages
            return
        own_host = None  # most of a page's links are to one host
        for message in messages:
            if message.host == own_host or self.serves(message.host):
                own_host = message.host
                self.inbox.append(message)
            else:
                self._sent.append(encode_message(message))

    def serves(self, host: str) -> bool:
        return shard_of(domain_of(host)) in self.shards

    def receive(self, messages: list[IncomingMessage]) -> None:
        self._read += messages
        self.inbox += (decode_message(message.body) for message in messages)

    def replace(self, message: IncomingMessage, leads: Iterable[Message]) -> None:
        """Send what a message stands for. One commit stores both steps."""
        self._read.append(message)
        self.send_all(leads)

    @property
    def is_empty(self) -> bool:
        return not (self.inbox or self._sent or self._read)

    def add_to(self, batch: Batch) -> None:
        """Add the messages sent and read to a commit, with those that have not been delivered yet."""
        batch.sent, batch.read = self._sent + [encode_message(message) for message in self.inbox], self._read
        self.inbox, self._sent, self._read = [], [], []
