"""Real forward proxies on loopback, which know the names in `hosts` and no others."""

import base64
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from support.ports import free_port
from support.programs import need

NAME, PASSWORD = "kb", "p@ss/w0rd"
LOGIN = "kb:p%40ss%2Fw0rd"
SECRETS = (PASSWORD, LOGIN, base64.b64encode(f"{NAME}:{PASSWORD}".encode()).decode())
SQUID = shutil.which("squid") or shutil.which("squid", path="/usr/sbin")


@contextmanager
def squid(hosts, port=None):
    """Yields its address. It asks for LOGIN, and denies all other hosts."""
    need(SQUID, "Squid: apt-get install squid")
    port = port or free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)  # started by root, it becomes another user
        (folder / "hosts").write_text("".join(f"127.0.0.1 {host}\n" for host in hosts))
        (folder / "login").write_text(
            "#!/bin/sh\nwhile read -r line; do\n"
            f'case "$line" in "{NAME} "p*ss*w0rd) echo OK;; *) echo ERR;; esac; done\n'
        )
        (folder / "login").chmod(0o755)
        (folder / "conf").write_text(
            f"""http_port 127.0.0.1:{port}
            hosts_file {folder}/hosts
            dns_nameservers 127.0.0.1
            auth_param basic program {folder}/login
            acl known proxy_auth REQUIRED
            acl listed dstdomain -n {" ".join(hosts)}
            http_access deny !known
            acl unused port 443
            http_access allow listed !unused
            http_access deny all
            visible_hostname proxy.test
            pid_filename none
            access_log none
            cache_log /dev/null
            pinger_enable off
            shutdown_lifetime 0 seconds
            """
        )
        with _running([SQUID, "-N", "-n", f"test{port}", "-f", folder / "conf"], port):
            yield f"127.0.0.1:{port}"


@contextmanager
def tinyproxy():
    """Yields its address. It asks for kb:secret."""
    need(shutil.which("tinyproxy"), "tinyproxy: apt-get install tinyproxy-bin")
    port = free_port()
    with tempfile.NamedTemporaryFile("w") as conf:
        conf.write(f"Listen 127.0.0.1\nPort {port}\nTimeout 60\nBasicAuth kb secret\n")
        conf.flush()
        with _running(["tinyproxy", "-d", "-c", conf.name], port):
            yield f"127.0.0.1:{port}"


@contextmanager
def _running(command, port):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while True:
                assert process.poll() is None, f"{command[0]} did not start"
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.02)
            yield
        finally:
            process.terminate()
