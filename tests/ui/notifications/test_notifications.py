"""Notifications, to a mail server and a web server on loopback."""

import base64
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from archiver.collection.layout import Collection
from support.app import App, until
from support.certificates import Certificate
from support.rows import harvest_row, insert, now

pytestmark = pytest.mark.slow

TAB = "/settings/notifications/"
AUTHORITY = Certificate("authority", authority=True)
TLS = Certificate("localhost", issuer=AUTHORITY).server_context()


class Mail(StreamRequestHandler):
    """Takes mail only after STARTTLS and a login."""

    def handle(self):
        stream, is_secure, is_known = self.request.makefile("rwb", 0), False, False
        stream.write(b"220 ready\r\n")
        while line := stream.readline():
            verb, answer = line[:4].upper(), b"250 ok"
            if verb == b"EHLO":
                answer = b"250-hello\r\n250 " + (b"AUTH PLAIN" if is_secure else b"STARTTLS")
            elif verb == b"STAR":
                stream.write(b"220 go on\r\n")
                self.request, is_secure = TLS.wrap_socket(self.request, server_side=True), True
                stream = self.request.makefile("rwb", 0)
                continue
            elif verb == b"AUTH":
                is_known, answer = base64.b64decode(line.split()[-1]) == b"\0app\0p@ss", b"235 ok"
            elif verb == b"RCPT" and (b"nobody" in line or not is_known):
                answer = b"550 no such user"
            elif verb == b"DATA":
                stream.write(b"354 go on\r\n")
                data = b"".join(iter(stream.readline, b".\r\n"))
                self.server.got.append(email.message_from_bytes(data, policy=email.policy.default))
            stream.write(answer + b"\r\n")


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.got.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        is_first = [path for path, _ in self.server.got].count(self.path) == 1
        self.send_response({"/moved": 307, "/flaky": 503 if is_first else 200}.get(self.path, 204))
        self.send_header("Location", "/other")
        self.end_headers()


@contextmanager
def serving(handler, tls=None):
    with ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.got, server.port, server.daemon_threads = [], server.server_address[1], True
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notifications")
    Collection.create(folder / "archive" / "town")
    (folder / "authority.pem").write_bytes(AUTHORITY.pem)
    with serving(Mail) as mail, serving(Hook) as hook:
        env = {
            "ARCHIVER_SMTP": f"smtp://app:p%40ss@localhost:{mail.port}",
            "ARCHIVER_MAIL_FROM": "Archive <archive@library.example>",
            "ARCHIVER_ALLOW_NETWORKS": "127.0.0.1/32",
            "SSL_CERT_FILE": str(folder / "authority.pem"),
        }
        with App(folder / "archive", env=env) as app:
            app.mail, app.hook, app.admin = mail.got, hook.got, app.visitor("administrator")
            app.hook_url = f"http://127.0.0.1:{hook.port}"
            yield app


@pytest.fixture
def app(running):
    for table in ("delivery", "recipient"):
        running.sql(f"DELETE FROM notifications_{table}")
    running.mail.clear()
    running.hook.clear()
    return running


def add(visitor, address, **more):
    return visitor.get(TAB).submit("Add the recipient", address=address, **more)


def end(app, crawl, verdict="pass", **values):
    usual = {"revision": "1", "checked_revision": "1", "verdict": verdict, "ended": now()}
    # With this problem, the app leaves a row that has no folder as it is.
    usual["problem"] = "The folder of this harvest is no longer in its collection."
    return harvest_row(app, 1, crawl, **usual | values)


def settle(app, noticed):
    until(lambda: app.sql("SELECT 1 FROM notifications_noticed WHERE harvest_id = ?", noticed))
    until(lambda: not app.sql("SELECT 1 FROM notifications_delivery WHERE due"))


def test_each_ending_is_told_once_with_its_verdict_also_across_a_restart(app):
    add(app.admin, "curator@library.example")
    add(app.admin, f"{app.hook_url}/secret", only_problems="on")
    end(app, "old", ended="2020-01-01 00:00:00")
    end(app, "trial", kind="trial")
    end(app, "good")
    poor = end(app, "poor", "fail", revision="", checked_revision="")
    result = {"seed": "http://a.nl/", "finding": "The site refused.", "severity": 1, "failures": "[]"}
    insert(app, "harvests_seedresult", harvest_id=poor, **result)
    app.sql("UPDATE harvests_harvest SET revision = '1', checked_revision = '1' WHERE id = ?", poor)
    settle(app, poor)
    app.stop()
    app.sql("UPDATE harvests_harvest SET state = 'failed' WHERE crawl = 'good'")  # as when its disk is away
    app.start()
    settle(app, end(app, "broken", state="failed", revision="", problem="The disk is full."))

    mails = {mail["Subject"]: mail.get_content() for mail in app.mail}
    assert len(app.mail) == 3
    assert "Harvest passed its check: town: good" in mails
    assert "http://a.nl/: The site refused." in mails["Harvest needs attention: town: poor"]
    assert "The disk is full." in mails["Harvest failed: town: broken"]
    told = [(sent["event"], sent["harvest"]["name"], sent["harvest"]["verdict"]) for _, sent in app.hook]
    assert told == [("finished", "poor", "fail"), ("failed", "broken", None)]
    assert "secret" not in app.admin.get(TAB).text + str(app.sql("SELECT * FROM accounts_auditentry"))


def test_a_refused_message_is_sent_again_under_the_same_id(app):
    add(app.admin, f"{app.hook_url}/flaky")
    harvest = end(app, "later")
    until(lambda: "status 503" in app.admin.get(TAB).text)
    settle(app, harvest)
    first, second = app.hook
    assert first == second


def test_a_test_says_what_happened(app):
    def tried(address):
        page = add(app.admin, address).submit("Send a test")
        page.submit("Remove")
        return page.text

    assert "test was sent" in tried("curator@library.example")
    assert [mail["To"] for mail in app.mail] == ["curator@library.example"]
    assert "550 no such user" in tried("nobody@library.example")
    assert "a redirect" in tried(f"{app.hook_url}/moved")
    assert [path for path, _ in app.hook] == ["/moved"]
    with serving(Hook, TLS) as secure:
        assert "test was sent" in tried(f"https://localhost:{secure.port}/x?key=1")
        assert "certificate verify failed" in tried(f"https://127.0.0.1:{secure.port}/")
        assert [path for path, _ in secure.got] == ["/x?key=1"]


@pytest.mark.parametrize(
    "address", ["a@b.nl\nBcc: c@d.nl", "file:///etc/passwd", "http://u:p@a.nl/", "http://["]
)
def test_a_wrong_address_is_refused(app, address):
    assert "Give one e-mail address" in add(app.admin, address).text


def test_by_default_a_webhook_cannot_be_on_this_machine(tmp_path):
    with serving(Hook) as hook, App(tmp_path / "archive") as app:
        admin = app.visitor("administrator")
        for host in ("127.0.0.1", "localhost"):
            page = add(admin, f"http://{host}:{hook.port}/").submit("Send a test")
            assert "private network" in page.text
            page.submit("Remove")
        assert hook.got == []
        assert "No mail server is set up" in admin.get(TAB).text
