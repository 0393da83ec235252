"""Installs and builds a folder with a package.json, in the user's cache."""

import fcntl
import hashlib
import shutil
import subprocess

from archiver.curation.replay.environment import environment_folder
from support.programs import need

INSTALL = ["npm", "install", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-package-lock"]


def built(source):
    """A copy of the folder, with node_modules and what its `build` script made. Other sources get another."""
    need(shutil.which("npm"), "npm")
    files = sorted(path for path in source.rglob("*") if path.is_file())
    digest = hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in files)).hexdigest()
    folder = environment_folder().parent / "tests" / f"{source.name}-{digest[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "ready").exists():
            shutil.copytree(source, folder, dirs_exist_ok=True)
            subprocess.run(INSTALL, cwd=folder, check=True)
            subprocess.run(["npm", "run", "build", "--if-present"], cwd=folder, check=True)
            (folder / "ready").touch()
    return folder
