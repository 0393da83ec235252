"""What the behaviours need of a browser."""

from collections.abc import Sequence
from typing import Any, Protocol


class Page(Protocol):
    async def frames(self) -> Sequence[str]:
        """The frames that there are now, the main one first."""

    async def evaluate(self, frame: str, script: str) -> Any:
        """The script's awaited value, or None if the frame has gone.

        It runs in an isolated world, which lasts as long as the document and which the page cannot change.
        """

    async def settle(self) -> None:
        """Waits for the requests that the visitor's last action has started."""

    async def wait(self, patience: float) -> None:
        """Waits for open requests, and `patience` seconds for timers."""

    def begin_probe(self, reads_on: bool = False) -> None:
        """Something of unknown purpose is about to be pressed. From now on the page can only read.

        Unless it `reads_on`, it gets no new data once it has tried to go to an address.
        """

    def has_moved(self) -> bool:
        """Whether the page has tried to go to an address since `begin_probe`."""

    async def keep_view(self) -> None:
        """What the page shows now is its picture, and the start of its text."""

    def seconds_left(self) -> float: ...
