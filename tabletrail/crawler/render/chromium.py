"""Where the browser is, and how it is started."""

import os
import shutil
from importlib.util import find_spec

from tabletrail.errors import CrawlError

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)

ARGUMENTS = [
    # Playwright intercepts requests, but not websockets, preconnects or WebRTC. With no host and no literal address
    # that resolves, and no UDP, the browser can open no connection at all.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
]


def find_chromium() -> str:
    """The browser's path. Raises CrawlError with all that has to be installed."""
    chosen = os.environ.get("TABLETRAIL_BROWSER")
    path = next(filter(None, map(shutil.which, [chosen] if chosen else _NAMES)), "")
    needs = []
    if find_spec("playwright") is None:
        needs.append("""tabletrail's render extra (pip install ".[render]" in its source folder)""")
    if not path and chosen:
        needs.append(f"a browser, and TABLETRAIL_BROWSER names {chosen!r}, which is not a program")
    elif not path:
        needs.append("Chromium or Chrome (apt-get install chromium, or set TABLETRAIL_BROWSER to its path)")
    if needs:
        raise CrawlError(f"Rendering needs {' and '.join(needs)}.")
    return path


def can_sandbox() -> bool:
    """Chromium refuses to start as root with its sandbox on."""
    return not (hasattr(os, "geteuid") and os.geteuid() == 0)
