"""What the renders of each template at a host have shown. It is stored with the host."""

from dataclasses import astuple, dataclass
from typing import Any

from archiver.policies.traps.history import TEMPLATES

MAX_TEMPLATES = 128
IDLE_PROOF = 2  # renders in a row that added nothing
MOST_TRUST = 20  # as many as that, for a template whose renders have often added something
FIRST_CHECK = 10  # of the pages that are passed over this one is rendered, and then each tenfold

_OTHERS = "*"


@dataclass(slots=True)
class Samples:
    running: int = 0  # renders that were chosen and have not ended
    gains: int = 0  # renders that added something
    idle: int = 0  # renders since the last of those
    passed: int = 0  # pages since then that were not rendered
    held: int = 0  # pages that were not rendered, since the last were woken

    @property
    def proof(self) -> int:
        """The first render also finds what all pages share, so it says little about the rest."""
        return min(MOST_TRUST, IDLE_PROOF * max(1, self.gains) ** 2)

    @property
    def is_idle(self) -> bool:
        return self.idle >= self.proof

    @property
    def has_room(self) -> bool:
        """Whether the renders under way may be too few to settle it."""
        return self.idle + self.running < self.proof or (self.gains > IDLE_PROOF and not self.idle)

    @property
    def is_time_to_check(self) -> bool:
        return self.passed >= FIRST_CHECK and str(self.passed).rstrip("0") == "1"


class Templates:
    def __init__(self, stored: dict[str, Any]) -> None:
        self._stored: dict[str, Any] = stored.setdefault(TEMPLATES, {})

    def name_for(self, template: str) -> str:
        """None is forgotten, since pages wait for it. Those for which there is no room count as one."""
        return template if template in self._stored or len(self._stored) < MAX_TEMPLATES else _OTHERS

    def __getitem__(self, template: str) -> Samples:
        return Samples(*self._stored.get(template, ()))

    def __setitem__(self, template: str, samples: Samples) -> None:
        self._stored[template] = astuple(samples)
