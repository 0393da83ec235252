"""Content first: what each shape of URL yields decides how early it is fetched, and when it is cut."""

from archiver.policies.traps.detector import Observation, Traps

__all__ = ["Observation", "Traps"]
