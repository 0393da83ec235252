"""What the renders of each template at a host have shown. It is stored with the host."""

from dataclasses import astuple, dataclass
from typing import Any

from archiver.policies.traps.history import TEMPLATES

MAX_TEMPLATES = 128
FIRST_SAMPLES = 2  # and as many renders in a row must add nothing, before the rest is passed over
MOST_PROOF = 20  # such renders, for a template whose scripts have often added something
FIRST_CHECK = 10  # of the pages that are passed over this one is rendered, and then each tenfold

_OTHERS = "*"


@dataclass(slots=True)
class Samples:
    asked: int = 0  # renders
    done: int = 0
    gains: int = 0  # renders that added something, but for the first, which also finds what all pages share
    idle: int = 0  # renders in a row that added nothing
    passed: int = 0  # pages since the last gain that were not rendered

    @property
    def pays(self) -> bool:
        return self.idle < min(MOST_PROOF, FIRST_SAMPLES * self.gains)

    @property
    def wants_sample(self) -> bool:
        next_page = self.passed + 1
        is_check = next_page >= FIRST_CHECK and str(next_page).rstrip("0") == "1"
        return self.asked < FIRST_SAMPLES or is_check

    @property
    def is_untold(self) -> bool:
        """No render is under way, and the last, if there was one, added something."""
        return self.asked <= self.done and not self.idle

    def add_page(self, is_rendered: bool) -> None:
        self.passed += not self.pays and self.asked >= FIRST_SAMPLES
        self.asked += is_rendered

    def add_render(self, has_gain: bool) -> bool:
        """Whether the pages that were passed over must be rendered after all."""
        self.done += 1
        if is_proof := has_gain and self.done > 1:
            self.gains, self.passed = self.gains + 1, 0
        self.idle = 0 if has_gain else self.idle + 1
        return is_proof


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
