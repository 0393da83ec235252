"""A small MediaWiki, as Debian ships it, at http://wiki.nl/."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from support.sites import prose

SOFTWARE = Path("/usr/share/mediawiki")
ARTICLES = ["Dyke", "Lock", "Polder", "Sluice", "Weir", "Windmill", "Ferry", "Pumping_station"]
ORPHAN = "Ditch"  # only the wiki's own lists lead to it


@contextmanager
def mediawiki(folder):
    """Yields its address."""
    environment = os.environ | {"MW_CONFIG_FILE": str(folder / "LocalSettings.php")}

    def maintain(script, *words, text=""):
        command = ["php", SOFTWARE / "maintenance" / script, *words]
        subprocess.run(command, input=text, env=environment, text=True, capture_output=True, check=True)

    where = (f"--dbpath={folder}", f"--confpath={folder}", "--server=http://wiki.nl", "--scriptpath=")
    maintain(
        "install.php", "--dbtype=sqlite", *where, "--skins=Vector", "--pass=not a secret", "Water", "Ann"
    )
    with (folder / "LocalSettings.php").open("a") as settings:
        settings.write(f"$wgCacheDirectory = '{folder}';\n")
    for words in (30, 60):  # in the second round all exist, so no link leads to an edit form
        for title, link in zip(["Main_Page", *ARTICLES, ORPHAN], [*ARTICLES, "Dyke", "Dyke"], strict=True):
            maintain("edit.php", "--user=Ann", title, text=f"{prose(title, words)[3:]} [[{link}]]")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}", "-t", SOFTWARE]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()
