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

    async def keep_view(self) -> None:
        """What the page shows now is its picture, and the start of its text."""

    def seconds_left(self) -> float: ...
