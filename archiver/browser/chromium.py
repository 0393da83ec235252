"""Where Chromium is, and the flags that it gets."""

import shutil
from pathlib import Path

from archiver.errors import ArchiverError

WIDTH, HEIGHT = 1280, 800

# The headless shell comes first: it takes half the time and memory.
PROGRAMS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)

_DISABLED_FEATURES = (
    # With these it asks for other URLs than the page names, or for none.
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    "LocalNetworkAccessChecks",
    "BlockInsecurePrivateNetworkRequests",
    "Prerender2",
    # These only cost time or memory.
    "AudioServiceOutOfProcess",
    "BackForwardCache",
    "MediaRouter",
    "OptimizationHints",
    "PaintHolding",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "Translate",
)

FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--log-level=3",
    # WebSocket, WebTransport and WebRTC pass by the interception of requests. The rule covers addresses too.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--block-new-web-contents",
    "--deny-permission-prompts",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
    "--password-store=basic",
    "--use-mock-keychain",
    # As a visitor's window
    f"--window-size={WIDTH},{HEIGHT}",
    "--disable-blink-features=AutomationControlled",
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--enable-unsafe-swiftshader",  # maps need WebGL
    "--force-color-profile=srgb",
    "--hide-scrollbars",
    "--mute-audio",
    "--disable-dev-shm-usage",  # a container's is too small
    "--disable-gpu",
    "--enable-features=NetworkServiceInProcess2",
    "--disable-features=" + ",".join(_DISABLED_FEATURES),
)


def find_chromium(setting: str = "") -> Path | None:
    """The program that `setting` names, or else the best that is installed."""
    found = next(filter(None, map(shutil.which, [setting] if setting else PROGRAMS)), None)
    if setting and not found:
        raise ArchiverError(f"The path given for Chromium, {setting}, is not a program that can be run")
    return Path(found).absolute() if found else None
