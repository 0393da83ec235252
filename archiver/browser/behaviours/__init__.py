"""What a visitor does on a page: gets past a consent banner, scrolls, and opens what is folded away."""

from archiver.browser.behaviours.page import Page
from archiver.browser.behaviours.probe import probe
from archiver.browser.behaviours.visit import act

__all__ = ["Page", "act", "probe"]
