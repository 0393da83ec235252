"""Content first: what each shape of URL yields decides how early it is fetched, and when it is cut.

Notes on an entry:
- doubtful: only empty or marked pages link to it. It holds the trail of shapes that led there.
- marked: its link was nofollow or not shown, or came by way of a page that the site marks as no content.
- mapped: a sitemap names it, so it is neither delayed nor cut.
- alias, repeat: its URL without a session id, and whether another URL had the same.
- shows: on an embed, the trail of the empty page whose only content it may be.
- wants-recheck, recheck: it is to be fetched a second time, and this is that time.
"""

from archiver.policies.traps.detector import Traps
from archiver.policies.traps.leads import Observation

__all__ = ["Observation", "Traps"]
