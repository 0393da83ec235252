"""Programs that some tests need."""

import os

import pytest

from archiver.browser import find_chromium


def need(is_there, what):
    """Skips the test without it. CI installs them all, so there it fails."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need_chromium():
    """What `@pytest.mark.chromium` does."""
    need(find_chromium(), "Chromium: apt-get install chromium-headless-shell")
