"""What a render asks for and finds."""

import asyncio
import io
import struct
import wave

import pytest

from archiver.web.link import Link
from support.rendering import AGENT, HOME, Renderer, app, reply

pytestmark = pytest.mark.chromium


@pytest.fixture(scope="module")
def render():
    with Renderer(body=1_000_000) as renderer:
        yield renderer


def paths(rendering, kind="a"):
    return {link.url.removeprefix(HOME[:-1]) for link in rendering.links if link.kind == kind}


@pytest.mark.parametrize(("unused", "kept"), [(50, 50), (51, 0)])
def test_unused_files_of_a_scripts_styles_are_links_unless_they_are_a_whole_set(render, unused, kept):
    script = f"""const rules = [...Array({unused} + 1).keys()]
            .map((n) => `.i${{n}} {{background: url(/${{n}}.png)}}`);
        show(`<style>${{rules.join('')}}</style><p class=i0>Icon</p>`)"""
    found, _ = render(app(script))
    assert {link.url for link in found.links} == {f"{HOME}{n}.png" for n in range(kept + 1)}
    assert found.notes == ([] if kept else ["unused-style-files"])


def test_links_text_and_picture(render):
    script = """
        show('<a href=/plain>Plain <b>words</b></a><a href=/paid rel=nofollow>Paid</a>');
        show('<a href="#/route">R</a>');
        show('<a href="/app#!/old">O</a><a href="#top">T</a>');
        show('<img src=/1.gif srcset="/1.gif 1x, /3.gif 3x">');
        host.attachShadow({mode: 'closed'}).innerHTML = '<p>In the shadow <a href=/shadow>S</a></p>';
        show('<iframe src=https://b.test/in/frame></iframe><a href=brief id=brief>Brief</a>half \\ud83d');
        setTimeout(() => { brief.href = 'recycled'; setTimeout(() => {
            brief.remove(); history.pushState(0, '', '/pushed/deep') }) });
    """
    found, _ = render(
        {"/": app(script, "<div id=host></div>"), "/in/frame": app("show('<a href=x>Framed</a>')")}
    )
    assert {
        Link(HOME + "plain", "a", "Plain words"),
        Link(HOME + "paid", "a", "Paid", True),
        Link(HOME + "brief", "a", "Brief"),
        Link("https://b.test/in/x", "a", "Framed"),
        Link(HOME + "3.gif", "image"),
    } <= set(found.links)
    assert {"/shadow", "/recycled", "/pushed/deep"} <= paths(found)
    assert set(found.routes) == {HOME + "#/route", HOME + "app#!/old"}
    assert found.title == "App"
    assert all(words in found.text for words in ("Plain words", "In the shadow", "Framed", "half"))
    assert found.screenshot[1:4] == b"PNG"
    assert struct.unpack(">II", found.screenshot[16:24]) == (1280, 800)
    assert found.notes == []


def test_links_are_not_invented_when_the_address_changes(render):
    found, _ = render(app("setTimeout(() => history.pushState(0, '', '/b/c'), 50)", "<img src=logo.gif>"))
    assert paths(found, "image") == {"/logo.gif"}


def test_pictures_do_not_depend_on_the_moment(render):
    style = "<style>@keyframes slide { from { margin-left: 900px } }</style><input autofocus>"
    page = (
        style + "<h1 style='animation: slide 9s'>Once</h1><h1 style='animation: slide 1s infinite'>Ever</h1>"
    )
    assert render(page)[0].screenshot == render(style + "<h1>Once</h1><h1>Ever</h1>")[0].screenshot


def test_a_route_is_opened(render):
    found, web = render(app("show(location.hash)"), HOME + "#/there")
    assert (found.url, found.text, web.asked) == (HOME + "#/there", "#/there", ["/"])


def test_workers_and_frames_ask_the_crawler(render):
    script = """
        new Worker('/worker.js'); new SharedWorker('/shared.js');
        show('<iframe sandbox=allow-scripts src=https://b.test/frame></iframe>');
        navigator.serviceWorker.register('/service.js');
        navigator.serviceWorker.ready.then(() => setTimeout(() => fetch('/own'), 200));
        setTimeout(() => 0, 500);
    """
    service = """onactivate = e => e.waitUntil(clients.claim());
        onfetch = e => e.respondWith(new Response(''));
        oninstall = e => e.waitUntil(fetch('/by-service'))"""
    _, web = render({
        "/": app(script),
        "/worker.js": "new Worker('/inner.js'); setTimeout(() => fetch('/by-worker'), 700)",
        "/inner.js": "fetch('/by-inner')",
        "/shared.js": "fetch('/by-shared')",
        "/service.js": service,
        "/frame": app("new Image().src = '/by-frame'"),
    })  # fmt: skip
    wanted = {"/by-worker", "/by-inner", "/by-shared", "/by-service", "/own", "https://b.test/by-frame"}
    assert wanted <= set(web.asked)


def test_redirects_preflights_and_bodies(render):
    script = """
        const text = (...args) => fetch(...args).then(r => r.text()).then(show);
        text('/hop1'); text('https://api.test/v1', {headers: {'X-Key': 'k'}}); text('/odd');
        const bytes = Uint8Array.from({length: 512000}, (_, n) => n);
        fetch('/bytes', {method: 'POST', body: bytes});
        fetch('/blob', {method: 'POST', body: new Blob([bytes])});
        fetch('/empty', {method: 'POST'}); fetch('/refused'); fetch('/missing'); fetch('/large');
        const sync = new XMLHttpRequest(); sync.open('POST', '/sync', false); sync.send('é');
    """
    found, web = render({
        "/": reply(status=302, Location="/start"),
        "/start": app(script),
        "/hop1": reply(status=301, Location="/hop2"),
        "/hop2": reply("hopped ", Content_Encoding="gzip", Content_Length="3"),
        "/v1": reply("shared ", Access_Control_Allow_Origin="*", Access_Control_Allow_Headers="x-key"),
        "/odd": reply("odd ", status=299, **{"Bad Name": "x", "Folded": "a\r\n b\xe9"}),
        "/refused": None,
        "/missing": reply(status=404),
        "/large": reply("x" * 1_000_001),
    })  # fmt: skip
    assert sorted(found.text.split()) == ["hopped", "odd", "shared"]
    assert [request.kind for request in web.requests[:2]] == ["navigation"] * 2
    assert [request.method for request in web.requests if "api" in request.url] == ["OPTIONS", "GET"]
    posted = {request.url[len(HOME) :]: request.body for request in web.requests if request.method == "POST"}
    whole = bytes(range(256)) * 2000
    assert posted == {"bytes": whole, "blob": whole, "empty": b"", "sync": "é".encode()}
    assert set(found.failed) == {HOME + "refused", HOME + "missing"}
    assert found.notes == ["body-limit"]


def test_ranges_are_cut_from_the_whole(render):
    with wave.open(sound := io.BytesIO(), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(16000))
    script = """
        const part = Range => fetch('/digits', {headers: {Range}})
            .then(async r => `${r.status}:${await r.text()}`);
        Promise.all(['bytes=2-4', 'bytes=-2', 'bytes=7-', 'bytes=10-'].map(part))
            .then(all => show(all + ' '));
        sound.onloadedmetadata = () => show(`${sound.duration}s `);
    """
    page = app(script, "<audio id=sound src=/sound></audio>")
    found, web = render({"/": page, "/digits": "0123456789", "/sound": reply(sound.getvalue(), "audio/wav")})
    assert sorted(found.text.split()) == ["206:234,206:89,206:789,416:", "2s"]
    assert not any("Range" in request.headers for request in web.requests)


def test_a_page_changes_nothing_and_stays_where_it_is(render):
    script = """
        for (const method of ['DELETE', 'PUT', 'PATCH'])
            for (const at of ['', 'https://b.test']) fetch(at + '/x', {method});
        navigator.sendBeacon('/beacon', 'x'); alert(1); confirm(2); prompt(3); print();
        onbeforeunload = event => event.preventDefault();
        for (const form of document.forms) { form.submit(); form.requestSubmit() }
        open('/popup'); file.click(); blank.click(); history.back(); close();
        fetch('file:///etc/passwd').then(r => r.text()).then(show);
        show('<iframe src=file:///etc/passwd></iframe>');
        location.href = 'about:blank'; location.href = '/away';
    """
    markup = """<iframe name=f></iframe><form action=/get></form><form method=post action=/post></form>
        <form action=/framed target=f></form>
        <a id=file download href=/file></a><a id=blank target=_blank href=/new></a>"""
    found, web = render(app(script, markup) + "<p>The end</p>")
    assert web.asked == ["/"]
    assert found.text == "The end"
    assert paths(found, "refresh") == {"/away"}
    assert {"/popup", "/file", "/new"} <= paths(found)


def test_a_frame_cannot_take_the_page_away(render):
    page = "<p>Mine</p><iframe sandbox='allow-scripts allow-top-navigation' src=https://b.test/f></iframe>"
    found, web = render({"/": page, "/f": app("top.location = 'https://b.test/away'")})
    assert (found.text, web.asked) == ("Mine", ["/", "https://b.test/f"])
    assert paths(found, "refresh") == {"https://b.test/away"}


def test_cookies_go_in_and_out_and_a_reload_is_answered(render):
    def wall(request):
        if "agreed=1" in request.headers["Cookie"]:
            return reply(app("show(document.cookie)"), Set_Cookie="served=1")
        return app("document.cookie = 'agreed=1; domain=a.test; secure'; location.reload()")

    given = [
        (HOME, "given=1"),
        (HOME, "secret=1; HttpOnly"),
        ("https://b.test/", "other=1"),
        (HOME, "__Host-bad=1"),
    ]
    found, web = render({"/": wall}, cookies=given)
    assert web.asked == ["/", "/"]
    assert sorted(found.text.split("; ")) == ["agreed=1", "given=1", "served=1"]
    assert found.cookies == [(HOME, "agreed=1; Path=/; Domain=a.test; Secure")]
    assert render(app("show('[' + document.cookie + ']')"))[0].text == "[]"


def test_reloading_ends(render):
    found, web = render(app("show('Again'); location.reload()") + "<p>and again</p>")
    assert (web.asked, found.text.split(), found.notes) == (["/"] * 2, ["Again", "and", "again"], [])


@pytest.mark.parametrize("answer", [None, reply(status=204), reply("x", Content_Disposition="attachment")])
def test_a_page_that_does_not_load_says_so(render, answer):
    found, _ = render({"/": answer})
    assert (found.notes, found.screenshot) == (["not-loaded"], b"")


def test_an_error_page_is_rendered(render):
    assert render({"/": reply(app("show('Built')"), status=404)})[0].text == "Built"


@pytest.mark.parametrize("url", ["http://a.test/", "http://10.1.2.3/", "http://localhost:8000/"])
def test_plain_and_private_hosts_are_the_crawlers_to_judge(render, url):
    others = ["http://192.168.1.1/x", "http://printer.local/x", "http://b.test/x"]
    _, web = render(app(f"for (const url of {others}) fetch(url, {{mode: 'no-cors'}})"), url)
    assert sorted(web.asked) == sorted([url, *others])


def test_it_looks_like_a_visitors_browser(render):
    facts = """[navigator.onLine, !navigator.webdriver, !document.hidden, document.hasFocus(), outerWidth > 0,
        matchMedia('(hover: hover)').matches, !/headless/i.test(JSON.stringify(navigator.userAgentData)),
        !!document.createElement('canvas').getContext('webgl2'), /native code/.test(setTimeout)]"""
    found, _ = render(
        app(f"show(navigator.userAgent + navigator.language.slice(0, 2) + {facts}.map(Number).join(''))")
    )
    assert found.text == AGENT + "nl" + "1" * 9


def test_random_numbers_repeat_and_are_those_of_replay(render):
    page = app(
        "show([Math.random() * 233280, crypto.getRandomValues(new Uint32Array(2)), crypto.randomUUID()])"
    )
    first, again, other = (render(page, seed=seed)[0].text for seed in (1, 1, 2))
    assert first == again != other
    assert round(float(first.split(",")[0])) == 9301 + 49297


def test_timers_are_waited_for_but_not_for_ever(render):
    script = """
        setTimeout(() => fetch('/late').then(() => setTimeout(() => show('Late'), 100)), 1500);
        setTimeout(() => show('Never'), 60000);
        (function tick() { setTimeout(tick, 100) })(); setInterval(() => show('<i></i>'), 30);
    """
    found, _ = render(app(script))
    assert (found.text, found.notes) == ("Late", [])


@pytest.mark.parametrize(
    "poll",
    [
        "setInterval(() => fetch('/poll?t=' + Math.random()), 5)",
        "setInterval(() => new Image().src = '/poll?t=' + Date.now(), 5)",
        "(async () => { for (;;) await fetch('/poll').catch(() => 0) })()",
        "(async () => { for (let n = 0; ; n++) await fetch('/poll/' + n) })()",
    ],
)
def test_polling_ends(render, poll):
    found, web = render(app(poll))
    assert 10 < len(web.asked) < 110
    assert found.notes == ["polling-ended"]


@pytest.mark.slow
@pytest.mark.parametrize(("parts", "pause"), [(150, 0), (30, 300)])
def test_numbered_parts_are_no_polling(render, parts, pause):
    script = f"""(async () => {{ for (let n = 0; n < {parts}; n++) {{
        show(await (await fetch('/part?n=' + n)).text());
        if ({pause}) await new Promise(done => setTimeout(done, {pause}));
    }} }})()"""
    found, _ = render({"/": app(script), "/part": lambda request: f"<p>{request.url * 10}"})
    assert (len(found.text.split()), found.notes) == (parts, [])


def test_polling_for_a_clock_ends(render):
    found, web = render(
        {
            "/": app("let n = 0; setInterval(() => fetch('/poll?n=' + n++), 40)"),
            "/poll": lambda request: f"now: {request.url}",
        }
    )
    assert len(web.asked) < 110 and "time-limit" not in found.notes


@pytest.mark.slow
def test_a_paged_list_is_pictured_as_a_visitor_first_sees_it(render):
    page = app(
        "let n = 1; turn.onclick = () => n < 4 && (rows.innerHTML = `<p>Row ${++n}</p><p>Cell ${n}</p>`)",
        "<div id=rows><p>Row 1</p><p>Cell 1</p></div><div class=pager><span id=turn role=button>Next</span>",
    )
    (untouched, _), (found, _) = render(page), render(page, behave=True)
    assert found.screenshot == untouched.screenshot
    assert found.text == untouched.text + "\nRow 4\nCell 4"


@pytest.mark.slow
def test_galleries_maps_and_long_lists_are_whole(render):
    script = """
        for (let n = 0; n < 200; n++) { show(`<img src=/photo?id=${n}>`); fetch(`/tile/7/${n}.pbf`) }
        let n = 0, busy;
        (onscroll = async () => {
            if (busy || n == 30 || scrollY + innerHeight < document.body.scrollHeight - 300) return;
            busy = true; await fetch('/batch?n=' + ++n);
            show('<div style="height:1200px"></div>'); busy = false;
        })();
    """
    found, web = render(app(script), behave=True)
    assert len(set(web.asked)) == 1 + 200 + 200 + 30
    assert "polling-ended" not in found.notes


def test_a_page_cannot_break_the_render_by_replacing_what_we_call(render):
    script = """show('<a href=/kept>Kept</a>'); Array.prototype.toJSON = () => 'x';
        window.URL = window.Map = 5;
        window.Promise = window.Set = null; window.__archiverState = window.__archiverTimer = () => 7;
        setTimeout(() => show('<a href="#/late">Late</a>'), 50)"""
    found, _ = render(app(script))
    assert (found.text, found.routes) == ("KeptLate", [HOME + "#/late"])
    assert "/kept" in paths(found)


def test_a_failing_answer_is_raised_and_a_cancelled_one_is_a_refusal(render):
    def cancelled(request):
        raise asyncio.CancelledError

    with pytest.raises(ZeroDivisionError):
        render({"/": app("fetch('/x')"), "/x": lambda request: 1 / 0})
    found, _ = render({"/": app("fetch('/x').catch(() => show('Refused'))"), "/x": cancelled})
    assert (found.text, found.failed) == ("Refused", [HOME + "x"])
