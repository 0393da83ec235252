"""The ways to keep Chromium from the network, and a page from the machine. It never runs without one."""

import sys
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple


class Confinement(NamedTuple):
    command: Sequence[str]  # that runs Chromium
    flags: Sequence[str]
    remark: str  # for the log


# Chromium refuses its sandbox to root, hence the other user.
NAMESPACE = Confinement(("unshare", "--net", "--map-user=65534", "--map-group=65534"), (), "")
SANDBOX = Confinement(
    (), (), "This system allows no network namespace, so Chromium is kept offline by its own settings."
)
LANDLOCK = Confinement(
    # As text, since under scrapyd the package lies in a zip file.
    (sys.executable, "-I", "-S", "-c", files(__package__).joinpath("restrict.py").read_text("utf-8")),
    ("--no-sandbox",),
    "This system does not allow Chromium's sandbox, so Landlock and seccomp keep it from files and network.",
)

CONFINEMENTS = (NAMESPACE, SANDBOX, LANDLOCK) if sys.platform == "linux" else (SANDBOX,)  # the best first
