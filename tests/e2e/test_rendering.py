"""A rendered page's requests: each is sent once, as its script meant it, and under the crawl's rules."""

import itertools
import json
import time
from collections import Counter

import pytest

from support.apps import app, chain, data, renders, script, text_of
from support.command import printed
from support.sites import image, leaf, prose, text
from support.web import Script, links, redirect, response

pytestmark = [pytest.mark.chromium, pytest.mark.slow]


def body_of(visit):
    return visit.request.partition(b"\r\n\r\n")[2]


def negotiated(visit):
    return data("<p>negotiated") if "json" in visit.header("accept") else response("no", 406)


def inertia(visit):
    if visit.header("x-inertia"):
        return data("<p>as data", "Vary: X-Inertia")
    return response(leaf(visit) + links(visit.target + "-behind"), headers=["Vary: X-Inertia"])


def wall(visit):
    if "seen=1" in (visit.header("cookie") or ""):
        return leaf(visit) + links("/inside")
    return app("document.cookie = 'seen=1'; location.reload()")


def shared(visit):
    origin = visit.header("origin")
    allowed = [f"Access-Control-Allow-Origin: {origin}", "Access-Control-Allow-Headers: authorization"]
    return data("<p>shared" if visit.header("authorization") else "", *allowed * bool(origin))


def flaky(status):
    tries = itertools.count()
    return lambda visit: data("<p>second try") if next(tries) else response("later", status)


def web():
    post = "get('/gra' + 'ph', {method: 'POST', body: JSON.stringify({id})}).then(show)"
    stream = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"
    return {
        "post.nl/": app(f"for (const id of ['one', 'two', 'one']) {post}"),
        "post.nl/graph": lambda visit: data(f"<p>{json.loads(body_of(visit))['id']}"),
        "unsafe.nl/": app(
            "for (const to of ['error', 'lost', 'busy']) get('/' + to, {method: 'POST'}).then(show, () => 0)"
        ),
        "unsafe.nl/error": flaky(500),
        "unsafe.nl/lost": Script(close=True),
        "unsafe.nl/busy": flaky(503),
        "guess.nl/": app("get('/api/items.json', {headers: {Accept: 'application/json'}}).then(show)"),
        "guess.nl/api/items.json": negotiated,
        "inertia.nl/": app(
            "for (const page of ['linked', 'unlinked']) get('/' + page, {headers: {'X-Inertia': 'true'}})"
            ".then(html => show(html + `<a href=/${page}>x</a>`))",
            links("/linked"),
        ),
        "inertia.nl/linked": inertia,
        "inertia.nl/unlinked": inertia,
        "wall.nl/": wall,
        "choice.nl/": app(
            "document.cookie = 'lang=en'; document.cookie = 'consent=yes';"
            "fetch('/a' + 'pi').then(() => show('<a href=/ne' + 'xt>x</a>'))"
        ),
        "cors.nl/": app("get('//api.com/v' + 1, {headers: {Authorization: 'Bearer site'}}).then(show)"),
        "api.com/v1": shared,
        "range.nl/": app("fetch('/fi' + 'le', {headers: {Range: 'bytes=0-1', 'If-None-Match': 'x'}})"),
        "hops.nl/": app("get('/ho' + 'p', {headers: {'X-Key': 'k'}}).then(show)"),
        "hops.nl/hop": redirect("/end", 302),
        "hops.nl/end": lambda visit: data(f"<p>key {visit.header('x-key')}"),
        "stream.nl/": app("new EventSource('/eve' + 'nts').onmessage = event => show(event.data)"),
        "stream.nl/events": lambda visit: Script(stream, itertools.cycle([b"data: <p>news\n\n", 0.5])),
        "poll.nl/": app(
            "fetch('/po' + 'll'); show('<p>shown <video autoplay muted src=/fi' + 'lm></video>')"
        ),
        "poll.nl/poll": lambda visit: Script(b"HTTP/1.1 200 OK\r\n\r\n", itertools.cycle([b" ", 0.5])),
        "poll.nl/film": response(bytes(40_000_000), mime="video/mp4"),
        "rules.nl/robots.txt": text("User-agent: *\nDisallow: /private"),
        "rules.nl/": app(
            "for (const url of ['/pri' + 'vate', '//ex' + 'cluded.nl/x', '/fi' + 'ne']) fetch(url);"
            "show('<a href=//else' + 'where.nl/>x</a>')"
        ),
        "dead.nl/": app(
            "fetch('/hit?r=' + Math.random()); new Image().src = '/px?t=' + Date.now()", f"<p>{prose(1)}"
        ),
        "dead.nl/hit*": response("", 500),
        "dead.nl/px*": response("", 502),
        "*": lambda visit: response("", 404) if "." in visit.target else leaf(visit),
    }


@pytest.fixture(scope="module")
def run(new_module_job):
    routes = web()
    seeds = [f"http://{key}" for key in routes if key.endswith("/")]
    job = new_module_job(routes, seeds, render="auto", ARCHIVER_GUESS_URLS=True)
    run = job.run(exclusions=job.write("exclusions.txt", ["excluded.nl"]))
    run.assert_sound()
    return run


def test_every_request_is_in_the_warc_as_it_was_sent(run):
    blocks = {record.block for record in run.records}
    retried = ("unsafe.nl/lost", "unsafe.nl/busy")
    assert [v.key for v in run.visits if v.request not in blocks and v.key not in retried] == []


def test_a_post_is_sent_once_for_each_body(run):
    assert sorted(map(body_of, run.visits_to("post.nl/graph"))) == [b'{"id":"one"}', b'{"id":"two"}']
    assert sorted(text_of(run, "http://post.nl/").split()) == ["one", "one", "two"]


def test_a_post_is_repeated_only_if_the_server_did_not_take_it(run):
    asked = Counter(run.asked)
    assert [asked[f"unsafe.nl/{name}"] for name in ("error", "lost", "busy")] == [1, 1, 2]
    assert "second try" in text_of(run, "http://unsafe.nl/")


def test_a_guess_that_was_refused_does_not_answer_the_script(run):
    assert [record.status for record in run.captures["guess.nl/api/items.json"]] == [406, 200]
    assert text_of(run, "http://guess.nl/") == "negotiated"


@pytest.mark.parametrize("page", ["linked", "unlinked"])
def test_a_url_is_captured_as_a_page_and_as_its_data(run, page):
    kinds = [visit.header("x-inertia") for visit in run.visits if visit.key == f"inertia.nl/{page}"]
    assert Counter(kinds) == {None: 1, "true": 1} and f"inertia.nl/{page}-behind" in run.captures
    assert text_of(run, "http://inertia.nl/").count("as data") == 2


def test_a_cookie_wall_costs_one_more_fetch(run):
    assert Counter(run.asked)["wall.nl/"] == 2 and "wall.nl/inside" in run.captures
    assert run.seed("wall.nl/")["outcome"] == "complete"


def test_a_scripts_choice_stays_with_its_page_and_its_consent_does_not(run):
    [api], [page] = run.visits_to("choice.nl/api"), run.visits_to("choice.nl/next")
    assert (api.header("cookie"), page.header("cookie")) == ("lang=en; consent=yes", "consent=yes")


def test_a_scripts_headers_are_sent_but_not_those_that_ask_for_less(run):
    assert [visit.request.split()[0] for visit in run.visits_to("api.com/v1")] == [b"OPTIONS", b"GET"]
    assert text_of(run, "http://cors.nl/") == "shared" and text_of(run, "http://hops.nl/") == "key k"
    [visit] = run.visits_to("range.nl/file")
    assert (visit.header("range"), visit.header("if-none-match")) == (None, None)


def test_a_stream_is_archived_in_part_and_fails_no_seed(run):
    assert run.capture("stream.nl/events").header("WARC-Truncated") == "time"
    assert "news" in text_of(run, "http://stream.nl/")
    assert run.seed("stream.nl/")["outcome"] == "complete"


def test_a_long_poll_and_a_large_film_do_not_hold_up_their_page(run):
    assert run.capture("poll.nl/poll").header("WARC-Truncated") == "time"
    assert len(run.capture("poll.nl/film").block) > 40_000_000 and "shown" in text_of(run, "http://poll.nl/")


def test_the_rules_hold_for_scripts(run):
    assert "rules.nl/fine" in run.captures
    assert not run.visits_to("rules.nl/private", "excluded.nl", "elsewhere.nl")
    reasons = [run.logged(key).status for key in ("rules.nl/private", "excluded.nl/x", "elsewhere.nl/")]
    assert reasons == [-9998, -5001, -5000]


def test_trackers_that_fail_fail_no_seed(run):
    assert run.visits_to("dead.nl/hit") and run.visits_to("dead.nl/px")
    assert run.seed("dead.nl/")["outcome"] == "complete"


def test_trackers_cost_a_bounded_number_of_requests(new_job):
    counting = "new Image().src = '//stats.com/p.gif?t=' + Date.now(); get('/com' + 'ments?t=' + Date.now())"
    pages = [f"/{n}" for n in range(30)]
    routes = {
        "a.nl/": links(*pages),
        "a.nl/*": lambda visit: app(counting, leaf(visit)),
        "a.nl/comments*": data([]),
        "stats.com/p.gif*": response(b"GIF89a", mime="image/gif"),
    }
    routes["a.nl/robots.txt"] = text("")
    run = new_job(routes, ["http://a.nl/"], render="always").run()
    assert len(run.visits_to("stats.com/p.gif")) == 20 and len(run.visits_to("a.nl/comments")) == 30
    assert run.seed("a.nl/")["outcome"] == "complete"
    held = next(line.url for line in run.log if "quota:beacons" in line.annotations)
    assert "kept bringing nothing" in printed("why", run.collection, held)


def test_long_polls_that_bring_nothing_are_given_up_for_the_whole_site(new_job):
    chat = "(async () => { for (let n = 0; ; n++) await fetch(`/po` + `ll?${location.pathname}=${n}`) })()"
    routes = {
        "a.nl/": links("/1", "/2", "/3"),
        "a.nl/*": lambda visit: app(chat, leaf(visit)),
        "a.nl/robots.txt": text(""),
        "a.nl/poll*": Script(10.5, data([])),
    }
    run = new_job(routes, ["http://a.nl/"], render="always").start().wait(200)
    run.assert_sound()
    assert len(run.captured("a.nl/poll")) == 3
    assert [seed["outcome"] for seed in (run.seed("a.nl/"), *run.archiver("qa")["seeds"])] == ["complete"] * 2


def test_a_page_outlasts_its_hosts_pauses(new_job):
    """It would give up long before its requests have had their turns."""
    source = """
        const stop = AbortSignal.timeout(2500), now = Date.now(), name = 'call' + now;
        for (let n = 0; n < 12; n++) show(`<img src=//img.com/${n}.gif>`);
        window[name] = show;
        document.body.appendChild(document.createElement('script')).src = '/jsonp?callback=' + name;
        (async () => {
            for (let n = 0; n < 8; n++) show(await get(`/part/${n}?_=${now}`, {signal: stop}));
            show('<a href=/after>on</a>');
        })().catch(() => show('failed'))"""
    routes = {
        "a.nl/": app(source),
        "a.nl/part/*": lambda visit: data(f"<p>part{visit.target[6]}"),
        "a.nl/jsonp*": lambda visit: script(visit.target.partition("=")[2] + "('<p>called')"),
        "a.nl/after": leaf,
        "img.com/*": image,
    }
    run = new_job(routes, ["http://a.nl/"], render="always", DOWNLOAD_DELAY=0.6).run()
    run.assert_sound()
    assert set(text_of(run, "http://a.nl/").split()) == {*(f"part{n}" for n in range(8)), "called", "on"}
    assert len(run.visits_to("a.nl/part", "a.nl/jsonp")) == 9 and len(run.captured("img.com")) == 12
    assert "a.nl/after" in run.captures and "failed:0" in run.logged("a.nl/#").annotations
    for host in ("a.nl", "img.com"):
        assert all(b.start - a.end > 0.59 for a, b in itertools.pairwise(run.visits_to(host)))


def test_a_host_that_fails_for_now_does_not_keep_back_a_pages_links(new_job):
    def widget(visit):
        return script("show('widget')") if "a.nl/next" in job.site.asked else response("", 500)

    routes = {
        "a.nl/": app("show('<a href=/ne' + 'xt>on</a>')") + "<script src=//b.com/w.js></script>",
        "a.nl/next": leaf,
        "b.com/w.js": widget,
    }
    job = new_job(routes, ["http://a.nl/"], render="always", ARCHIVER_RETRY_DELAY=0.5)
    run = job.run()
    assert (
        "widget" in text_of(run, "http://a.nl/")
        and [line.url for line in renders(run)].count("http://a.nl/#") == 1
    )


def test_a_page_that_is_last_in_its_queue_is_hurried_for_a_script(new_job):
    def slow(visit):
        time.sleep(0 if "a.nl/79" in job.site.asked else 0.5)
        return leaf(visit)

    pages = [f"/{n}" for n in range(80)]
    routes = {"a.nl/": app("fetch('/' + 79).then(() => show('done'))", links(*pages)), "a.nl/*": slow}
    job = new_job(routes, ["http://a.nl/"], render="auto", order="bfs")
    run = job.run()
    assert run.asked.index("a.nl/79") < run.asked.index("a.nl/78") and run.logged("a.nl/79").hops == "L"


def test_a_second_harvest_renders_from_revisits(new_job):
    def unchanged(route):
        def answer(visit):
            tag = f'"{min(len(job.runs), 2)}"'
            if visit.header("if-none-match") == tag:
                return response("", 304, None, [f"ETag: {tag}"])
            if len(job.runs) == 1:  # a validator is trusted once it has been seen to change
                return response("Soon", headers=[f"ETag: {tag}"])
            whole = route(visit) if callable(route) else route
            whole = response(whole) if isinstance(whole, str) else whole
            return whole.replace(b"\r\n", f"\r\nETag: {tag}\r\n".encode(), 1)

        return answer

    routes = {key: unchanged(route) for key, route in chain("a.nl", 2).items()}
    job = new_job(routes, ["http://a.nl/p0"], render="auto")
    job.run(
        crawl="before",
        seeds=job.write("all.txt", ["http://a.nl/p0", "http://a.nl/app.js", "http://a.nl/api/0"]),
        render="never",
    )
    for number in range(2):
        run = job.run(crawl=f"harvest{number}")
        assert {"a.nl/p1", "a.nl/api/1"} <= set(run.asked) and run.seed("a.nl/p0")["outcome"] == "complete"
    run.assert_sound()
    assert [run.logged(f"a.nl/{key}").status for key in ("p0", "app.js", "api/0")] == [304] * 3
    assert "duplicate:digest" in run.logged("a.nl/api/1").annotations and len(renders(run)) == 4


def test_a_script_that_a_page_prefetches_is_fetched_once(new_job):
    page = """<p>Gids<script>document.head.append(Object.assign(document.createElement('link'),
        {rel: 'prefetch', href: '/next' + '.js'})); setTimeout(() => {}, 500)</script>"""
    web = {"a.nl/": page, "a.nl/next.js": response("0", mime="text/javascript")}
    assert new_job(web, ["http://a.nl/"], render="always").run().asked.count("a.nl/next.js") == 1
