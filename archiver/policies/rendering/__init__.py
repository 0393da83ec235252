"""Which pages are run in a browser: a few of each template, and all of those whose scripts add something."""

from archiver.policies.rendering.gains import Gains
from archiver.policies.rendering.policy import Choice, RenderPolicy
from archiver.policies.rendering.trace import Trace

__all__ = ["Choice", "Gains", "RenderPolicy", "Trace"]
