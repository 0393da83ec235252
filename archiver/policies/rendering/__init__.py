"""Which pages are run in a browser: a few of each template, and all of those whose scripts add something."""

from archiver.policies.rendering.policy import HOLD, RENDER, Choice, RenderPolicy, Result
from archiver.policies.rendering.trace import Trace

__all__ = ["HOLD", "RENDER", "Choice", "RenderPolicy", "Result", "Trace"]
