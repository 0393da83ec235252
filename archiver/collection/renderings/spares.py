"""The latest responses whose payload is only in a baseline, whose WARCs may be out of reach."""

import threading
from collections import OrderedDict

from archiver.web.http.exchange import Exchange

MAX_TOTAL = 64 << 20
MAX_ONE = 16 << 20
_OVERHEAD = 200  # bytes for each, so that their number is bounded too


class Spares:
    """By payload digest. A browser that needs one after it has been dropped has it fetched again."""

    def __init__(self) -> None:
        self._responses: OrderedDict[str, bytes] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def add(self, exchange: Exchange) -> None:
        """One that is too large is kept as empty, so that it is not fetched again in vain."""
        exchange.response.seek(0)
        response = exchange.response.read() if exchange.size <= MAX_ONE else b""
        with self._lock:
            if exchange.payload_digest not in self._responses:
                self._responses[exchange.payload_digest] = response
                self._size += len(response) + _OVERHEAD
            while self._size > MAX_TOTAL:
                self._size -= len(self._responses.popitem(last=False)[1]) + _OVERHEAD

    def get(self, digest: str) -> bytes | None:
        with self._lock:
            if digest in self._responses:
                self._responses.move_to_end(digest)
            return self._responses.get(digest)
