"""Tells a firewall's passing ban from pages that are forbidden.

After a few refusals in a row, a URL that the host served before is asked for again, as a control. If that
is refused too, we are banned: the host is left alone for longer and longer, and stays slower afterwards.
If not, the host goes on, and each refused URL is tried again later.
"""

from dataclasses import dataclass

BEFORE_CONTROL = 3  # refusals in a row
BETWEEN_CONTROLS = 10
MAX_BAN_PAUSES = 8  # forty minutes at the default pauses
BEFORE_GIVING_UP = 30  # further refusals, once a ban has outlasted its pauses
MAX_FUTILE_RETRIES = 30
MAX_SLOWDOWN = 6
RETRY_WAITS = (1, 16)  # times the retry delay


@dataclass(slots=True)
class Refusals:
    """What one host has refused."""

    control: str = ""  # a URL that it served lately
    in_a_row: int = 0
    ban_pauses: int = 0  # how often it has been left alone in the present ban
    futile_retries: int = 0  # since the last that helped
    slowdown: int = 0  # how often its pause is doubled

    @property
    def is_worth_storing(self) -> bool:
        return bool(self.in_a_row or self.ban_pauses or self.futile_retries or self.slowdown)

    @property
    def is_banned(self) -> bool:
        return 0 < self.ban_pauses <= MAX_BAN_PAUSES

    @property
    def is_hopeless(self) -> bool:
        return self.ban_pauses > MAX_BAN_PAUSES and self.in_a_row >= BEFORE_GIVING_UP

    @property
    def needs_control(self) -> bool:
        is_due = self.in_a_row % BETWEEN_CONTROLS == BEFORE_CONTROL and not self.ban_pauses
        return bool(self.control) and (is_due or self.is_banned)

    def served(self, was_refused: bool) -> None:
        self._end_ban()
        self.in_a_row = 0
        if was_refused:
            self.futile_retries, self.slowdown = 0, max(self.slowdown, 1)

    def refused(self, was_refused: bool) -> None:
        self.in_a_row += 1
        self.futile_retries += was_refused and not self.ban_pauses

    def controlled(self, is_refused: bool) -> None:
        if is_refused:
            self.ban_pauses, self.in_a_row = self.ban_pauses + 1, 0
        else:
            self._end_ban()

    def wait_before_retry(self, retries: int) -> int | None:
        """In retry delays, or None if the refusal is final. So is the second, amid pages that are served."""
        is_alone = self.control and self.in_a_row < BEFORE_CONTROL
        if retries >= (1 if is_alone else len(RETRY_WAITS)) or self.ban_pauses:
            return None
        return RETRY_WAITS[retries] if self.futile_retries < MAX_FUTILE_RETRIES else None

    def _end_ban(self) -> None:
        if self.ban_pauses:
            self.ban_pauses, self.futile_retries = 0, 0
            self.slowdown = min(self.slowdown + 1, MAX_SLOWDOWN)
