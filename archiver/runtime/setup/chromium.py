"""Whether a crawl has the browser that it needs."""

from pathlib import Path

from archiver.errors import ArchiverError
from archiver.runtime.setup.options import Options

INSTALL = (
    "Install it (on Debian: apt install chromium-headless-shell), or name its program in ARCHIVER_CHROMIUM"
)


def chromium_of(options: Options) -> Path | None:
    from archiver.browser import find_chromium

    return find_chromium(options.chromium or "")


def check_chromium(options: Options) -> None:
    """A setting that names no program is refused too."""
    is_needed = options.render == "always"
    if (is_needed or (options.chromium and options.render != "never")) and not chromium_of(options):
        raise ArchiverError(f"render=always needs Chromium, which was not found. {INSTALL}")
