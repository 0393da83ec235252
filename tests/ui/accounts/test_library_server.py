"""The manual's proxy and backup, run as they are written."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
import requests

from archiver.collection.layout import Collection
from support.app import PASSWORD, App, Visitor, until
from support.ports import free_port
from support.programs import need

MANUAL = (Path(__file__).parents[3] / "docs/guides/app-server.md").read_text()
NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")

pytestmark = pytest.mark.slow


def example(start):
    return re.search(rf"```\w+\n({start}.*?)```", MANUAL, re.S)[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class FromElsewhere(requests.adapters.HTTPAdapter):
    def init_poolmanager(self, *args, **options):
        super().init_poolmanager(*args, source_address=("127.0.0.9", 0), **options)


@pytest.fixture
def proxied(tmp_path):
    need(NGINX, "nginx: apt-get install nginx-light")
    outer, inner = free_port(), free_port()
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=test"
    names = ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    subprocess.run([*certify.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    server = example("server").replace("/etc/ssl/archiver", str(tmp_path))
    server = server.replace(":8000", f":{inner}").replace("listen 443", f"listen 127.0.0.1:{outer}")
    paths = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {paths} {server} }}"
    )
    urls = ["--url", f"https://127.0.0.1:{outer}", "--replay-url", f"https://localhost:{outer}"]
    app = App(tmp_path / "archive", *urls)
    app.port = inner
    with app, subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "errors"]) as nginx:
        try:
            until(lambda: is_listening(outer), 20)
            visitor = Visitor(urls[1])
            visitor.session.verify = str(tmp_path / "certificate.pem")
            visitor.session.mount("https://", FromElsewhere())
            yield app, visitor, inner
        finally:
            nginx.terminate()


def test_the_app_works_behind_the_proxy(proxied):
    app, visitor, inner = proxied
    page = visitor.get("/settings/").submit(
        "Log in", username=app.add_user("administrator"), password=PASSWORD
    )
    assert page.url == f"{visitor.origin}/settings/"
    assert all(cookie.secure for cookie in visitor.session.cookies)
    assert any(cookie.name.startswith("__Host-") for cookie in visitor.session.cookies)
    spoofed = visitor.get("/settings/", headers={"X-Forwarded-For": "192.0.2.7"})
    assert "Your own address is 127.0.0.9." in spoofed.text
    replay = visitor.origin.replace("127.0.0.1", "localhost")
    assert visitor.get(f"{replay}/login/", allow_redirects=False).status != 200
    token = {"csrfmiddlewaretoken": page.tree.xpath("string(//*[@name='csrfmiddlewaretoken']/@value)")}
    assert (
        visitor.session.post(f"{visitor.origin}/logout/", token, headers={"Origin": replay}).status_code
        == 403
    )
    assert "must pass on the Host header" in visitor.get(f"http://127.0.0.1:{inner}/").response.text


def test_a_backup_of_a_running_app_opens_elsewhere(tmp_path):
    need(shutil.which("sqlite3") and shutil.which("rsync"), "sqlite3 and rsync")
    (backup := tmp_path / "backup").mkdir()
    Collection.create(tmp_path / "archive" / "news")
    with App(tmp_path / "archive") as app:
        page = app.visitor("administrator").get("/settings/")
        page.submit("Save", name="Stadsarchief", contact="web@archief.example")
        script = (
            example("sqlite3").replace("/backup", str(backup)).replace("/var/lib/archiver", str(app.folder))
        )
        subprocess.run(["sh", "-ec", script], check=True)
    shutil.rmtree(app.folder)
    with App(backup) as app:
        assert "/welcome/" not in app.output
        visitor = app.visitor("administrator")
        assert "Changed the settings" in visitor.get("/settings/audit/").text
        assert "news" in visitor.get("/collections/").text
