"""Chromium as one more finder of links. It has no network: the crawler answers each of a page's requests."""

from archiver.browser.chromium import find_chromium
from archiver.browser.driver import Browser
from archiver.browser.protocol import BrowserError, BrowserLostError

__all__ = ["Browser", "BrowserError", "BrowserLostError", "find_chromium"]
