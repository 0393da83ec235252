"""No page reaches a listener on this machine, whichever way Chromium is confined."""

import select
import socket
import subprocess
import sys

import pytest

from archiver.browser import BrowserError
from archiver.browser.confinement import LANDLOCK, NAMESPACE, Confinement
from support.rendering import Renderer, app

pytestmark = [pytest.mark.chromium, pytest.mark.skipif(sys.platform != "linux", reason="is about Linux")]

# What the sandbox alone leaves to the flags. Without it this also runs as root.
FLAGS_ONLY = Confinement((), ("--no-sandbox",), "")
UNCONFINED = Confinement((), ("--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), "")
PROBES = """
    const tcp = '127.0.0.1:%d', udp = '127.0.0.1:%d';
    new WebSocket(`ws://${tcp}/`); new WebSocket(`ws://${tcp.replace('127.0.0.1', 'localhost')}/`);
    new WebTransport(`https://${udp}/`).ready.catch(() => 0); new EventSource(`http://${tcp}/events`);
    fetch(`http://${tcp}/fetch`, {keepalive: true}); open(`http://${tcp}/popup`);
    show(`<link rel=preconnect href=http://${tcp}><link rel=prefetch href=http://${tcp}/next>`);
    const turn = {urls: `turn:${tcp}?transport=tcp`, username: 'a', credential: 'b'};
    const call = new RTCPeerConnection({iceServers: [{urls: `stun:${udp}`}, turn]});
    call.createDataChannel('x'); call.setLocalDescription();
    setTimeout(() => show('Tried'), 700);
"""


def is_reached(confinement):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        page = app(PROBES % (tcp.getsockname()[1], udp.getsockname()[1]))
        with Renderer(confinements=[confinement]) as render:
            try:
                render.run(render.browser.start())
            except BrowserError as error:
                pytest.skip(str(error))
            found, _ = render(page, f"http://127.0.0.1:{tcp.getsockname()[1]}/")
        assert (found.text, bool(found.screenshot)) == ("Tried", True)
        return bool(select.select([tcp, udp], [], [], 0)[0])


def test_the_probes_do_reach_out_of_an_unconfined_browser():
    assert is_reached(UNCONFINED)


@pytest.mark.parametrize(
    "confinement",
    [
        pytest.param(FLAGS_ONLY, id="flags"),
        pytest.param(NAMESPACE._replace(flags=UNCONFINED.flags[1:]), id="namespace"),
        pytest.param(LANDLOCK._replace(flags=UNCONFINED.flags), id="seccomp"),
    ],
)
def test_each_barrier_holds_alone(confinement):
    assert not is_reached(confinement)


def test_the_next_confinement_is_used_where_one_is_forbidden():
    with Renderer(
        confinements=[Confinement(["false"], (), "first"), FLAGS_ONLY._replace(remark="second")]
    ) as render:
        assert render(app("show('Fine')"))[0].text == "Fine"
        assert render.browser.confinement == "second"


def test_without_its_sandbox_chromium_reaches_only_its_own_files(tmp_path):
    (own := tmp_path / "own").mkdir()
    (secret := tmp_path / "logins.toml").write_text("secret")
    script = (
        "echo mine > file; cat file; cat ../logins.toml; echo changed > ../logins.toml; rm ../logins.toml"
    )
    result = subprocess.run(
        [*LANDLOCK.command, "/bin/sh", "-c", script], cwd=own, capture_output=True, text=True, check=False
    )
    if "unprotected" in result.stderr:
        pytest.skip("needs Landlock")
    assert (result.stdout, secret.read_text()) == ("mine\n", "secret")
