"""One connection, which carries one exchange at a time."""

import asyncio
import math
from typing import cast

from archiver.fetch.errors import OUT_OF_RESOURCES, FetchError, describe
from archiver.fetch.recording import Recording
from archiver.web.http.framing import BadResponse
from archiver.web.http.head import EVENT_STREAM

# A server that sends more than it announced has miscounted. The rest is kept, up to a silence this long.
EVENT_STREAM_TIME = 3.0  # it never ends, and would keep its host from other URLs
SURPLUS_SILENCE = 0.25


class Connection(asyncio.Protocol):
    def __init__(self, address: str) -> None:
        self.address = address
        self.notes: tuple[str, ...] = ()  # about its TLS
        self.is_unverified = False  # TLS with a server that could be anyone
        self.is_open = True
        self._used = False
        self._early = b""  # from a server that answers before it is asked
        self._transport: asyncio.Transport
        self._transfer: _Transfer | None = None

    async def exchange(self, request: bytes, recording: Recording, deadline: float, idle_time: float) -> None:
        """Send the request and record the response. Raises FetchError unless a whole head arrives.

        `deadline` is on the loop's clock. The connection stays open only if it is fit for another request.
        """
        self._used = True
        self._transfer = transfer = _Transfer(self.address, recording, deadline, idle_time)
        reusable = False
        try:
            if self.is_open and not self._transport.is_closing():
                self._transport.write(request)
            if self._early:
                transfer.receive(self._early)
            if not self.is_open:
                transfer.disconnect(None)
            await transfer.over
            body = recording.body
            reusable = body is not None and body.reusable and not (recording.truncated or self._early)
        finally:
            transfer.stop_timer()
            self._transfer = None
            if not reusable:
                self.close()

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._transport.abort()  # close() would wait for the server's side of a TLS shutdown

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if self._transfer and not self._transfer.over.done():
            self._transfer.receive(data)
        elif self._used:
            self.close()  # nobody asked for this, and it would be taken for the next response
        else:
            self._early += data

    def eof_received(self) -> None:
        self.close()
        self.connection_lost(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_open = False
        if self._transfer:
            self._transfer.disconnect(exc)


class _Transfer:
    """Decides when a response is over. It has one timer, which arriving bytes do not touch."""

    def __init__(self, address: str, recording: Recording, deadline: float, idle_time: float) -> None:
        self._loop = asyncio.get_running_loop()
        self._address, self._recording = address, recording
        self._deadline, self._idle_time = deadline, idle_time or math.inf
        self._last_heard = self._loop.time()
        self._timer: asyncio.TimerHandle | None = None
        self.over: asyncio.Future[None] = self._loop.create_future()
        self._set_timer()

    def receive(self, data: bytes) -> None:
        recording = self._recording
        try:
            recording.feed(data)
        except Exception as error:
            self.over.set_exception(self._translate(error))
            return
        self._last_heard = self._loop.time()
        if (body := recording.body) is None:
            return
        if recording.truncated or (body.done and not body.surplus):
            self.over.set_result(None)
        elif not body.done and recording.head and recording.head.mime == EVENT_STREAM:
            self._deadline = min(self._deadline, self._last_heard + EVENT_STREAM_TIME)
            self._set_timer()
        elif body.done and self._idle_time > SURPLUS_SILENCE:
            self._idle_time = SURPLUS_SILENCE
            self._set_timer()

    def disconnect(self, error: Exception | None) -> None:
        if self.over.done():
            return
        body = self._recording.body
        if body is None:
            how = f"failed ({describe(error)})" if error else "was closed"
            message = f"The connection to {self._address} {how} before a response arrived."
            self.over.set_exception(FetchError("lost", message))
            return
        if not (body.done or (body.may_close and error is None)):
            self._recording.truncated = "disconnect"
        self.over.set_result(None)

    def stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _set_timer(self) -> None:
        self.stop_timer()
        when = min(self._deadline, self._last_heard + self._idle_time)
        if when < math.inf:
            self._timer = self._loop.call_at(when, self._check_time)

    def _check_time(self) -> None:
        if self.over.done():
            return
        now, body = self._loop.time(), self._recording.body
        silent = now >= self._last_heard + self._idle_time
        if not silent and now < self._deadline:
            self._set_timer()
        elif body is None:
            when = f"for {self._idle_time:g} s" if silent else "within the time limit"
            self.over.set_exception(FetchError("timeout", f"No response came from {self._address} {when}."))
        else:
            if not (silent and body.done):
                self._recording.truncated = "time"
            self.over.set_result(None)

    def _translate(self, error: Exception) -> Exception:
        if isinstance(error, BadResponse):
            return FetchError("lost", f"The server at {self._address} sent {error}.")
        if isinstance(error, OSError) and error.errno in OUT_OF_RESOURCES:
            return FetchError("lost", f"The response could not be spooled: {describe(error)}.", local=True)
        return error
