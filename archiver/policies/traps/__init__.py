"""Content first: what each shape of URL yields decides how early it is fetched, and when it is cut."""

from archiver.policies.traps.detector import Traps
from archiver.policies.traps.leads import Observation

__all__ = ["Observation", "Traps"]
