"""The crawler gets the answers that a visitor gets: headers, ranges and cookies."""

import re

import pytest

from support.sites import image, leaf, text
from support.web import Script, links, redirect, response

ARTICLES = [f"/article/{n}" for n in range(4)]
FILE = b"var a = 1; var b = 2;"
SESSION = "9f86d081884c7d65"
# A host: its link, and the cookie that the link sets, with or without a redirect.
SWITCHES = {
    "path.nl": ("/language/en", "lang=en", "/"),
    "query.nl": ("/?hl=en", "hl=en", None),
    "view.nl": ("/switch?to=m", "v=mobile", "/article/3"),
    "contrast.nl": ("/contrast", "hc=1", None),
    "money.nl": ("/usd", "currency=USD--0a1b2c3d4e5f", "/"),
    "edition.nl": ("/en/", "site=english", None),
}
# A host: the cookie of its consent link, and what its pages answer without it.
WALLS = {
    "inplace.nl": ("cookies=accepted", response("<h1>Cookies?</h1>")),
    "back.nl": ("c=1", redirect("/?from=here", 302)),
    "refusing.nl": ("c=1", response("No", 403)),
    "session.nl": (f"s={SESSION}", response("<h1>No session</h1>")),
}


def cookies(visit):
    return (visit.header("cookie") or "").split("; ")


def setting(cookie):
    return [f"Set-Cookie: {cookie}; Path=/"]


def switching(visit):
    link, cookie, target = SWITCHES[visit.host]
    page = leaf(visit) + links(link, *ARTICLES)
    if visit.target == link:
        own = response(page + links("/en/about"), headers=setting(cookie))
        return redirect(target, 302, setting(cookie)) if target else own
    if visit.target == "/":
        return response(
            page, headers=setting(cookie.partition("=")[0] + "=default") + setting(f"s={SESSION}")
        )
    return page


def remembering():
    """A site that keeps the language in the session."""
    sessions = {}

    def route(visit):
        known = next((pair for pair in cookies(visit) if pair in sessions), None)
        session = known or f"PHPSESSID={len(sessions)}"
        sessions.setdefault(session, "Dutch")
        headers = [] if known else setting(session)
        if visit.target.endswith(("?lang=en", "/language/en")):
            sessions[session] = "English"
        if visit.target == "/language/en":
            return redirect("/", 302, headers)
        if visit.target == "/print/1" and not known:
            return response("", 403)
        page = links("/?lang=en", "/language/en", "/print/1", *ARTICLES)
        page += links("/about?lang=en") if visit.target == "/?lang=en" else ""
        return response(f"{sessions[session]} {session} {leaf(visit)}{page}", headers=headers)

    return route


def walled(visit):
    cookie, wall = WALLS[visit.host]
    if visit.target == "/":
        return links("/yes")
    if visit.target == "/yes":
        return redirect("/home", 302, setting(cookie))
    return "Welcome" + leaf(visit) + links(*ARTICLES) if cookie in cookies(visit) else wall


def gated(visit):
    return leaf(visit) if "ok=1" in cookies(visit) else redirect(visit.target, 302, setting("ok=1"))


def part(end):
    return response(FILE[:end], 206, "text/javascript", [f"Content-Range: bytes 0-{end - 1}/{len(FILE)}"])


def ranged(pattern, otherwise):
    def route(visit):
        asked = visit.header("range")
        return part(10) if not asked else part(len(FILE)) if re.fullmatch(pattern, asked) else otherwise

    return route


@pytest.fixture(scope="module")
def run(new_module_job):
    files = ("/open.js", "/closed.js", "/capped.js", "/failing.js", "/whole.js")
    web = {
        "a.nl/": links("/moved", "/old", "/sets", *files)
        + image("http://short.com/1", "http://img.a.nl/2.png", "http://nota.nl/3.png")
        + '<link rel=stylesheet href="/4.css">',
        "a.nl/moved": redirect("/target"),
        "a.nl/old": Script(b"HTTP 404 Gone\r\nContent-Type: text/html\r\n\r\n<a href=/new>", close=True),
        "a.nl/sets": response(links("/after"), headers=setting(f"s={SESSION}") + setting("consent=no")),
        "a.nl/open.js": ranged("bytes=0-", None),
        "a.nl/closed.js": ranged("bytes=0-20", part(10)),
        "a.nl/capped.js": part(10),
        "a.nl/failing.js": ranged("", text("", 416)),
        "a.nl/whole.js": part(len(FILE)),
        "short.com/1": redirect("http://images.com/1.gif"),
        "secure.nl/": links("http://secure.nl/plain"),
        "moving.nl/": redirect("http://elsewhere.com/"),
        "gate.nl/": links(*ARTICLES),
        "gate.nl/article/*": gated,
        "php.nl/*": remembering(),
        "php.nl/robots.txt": text(),
        "two.nl/": links(*ARTICLES),
        "two.nl/en/": response(links("/en/about"), headers=setting("lang=en")),
        **{f"{host}/*": switching for host in SWITCHES},
        **{f"{host}/*": walled for host in WALLS},
        **{f"{host}/robots.txt": text() for host in (*SWITCHES, *WALLS)},
        "*": leaf,
    }
    seeds = [f"http://{host}/" for host in ("a.nl", "moving.nl", "gate.nl", "php.nl", "two.nl/en", "two.nl")]
    seeds += ["https://secure.nl/", *(f"http://{host}/" for host in (*SWITCHES, *WALLS))]
    headers = '{"cookie": "consent=all", "Authorization": "Bearer key"}'
    run = new_module_job(web, seeds, DEFAULT_REQUEST_HEADERS=headers, ARCHIVER_DEDUP=False).run()
    run.assert_sound()
    return run


def visit_to(run, key):
    return [visit for visit in run.visits if visit.key == key][-1]


@pytest.mark.parametrize(
    ("key", "accept"),
    [
        ("a.nl/", "text/html,"),
        ("nota.nl/3.png", "image/"),
        ("a.nl/4.css", "text/css,"),
        ("short.com/1", "*/*"),
    ],
)
def test_accept_is_a_browsers(run, key, accept):
    assert visit_to(run, key).header("accept").startswith(accept)


def test_the_referer_after_a_redirect_is_the_page(run):
    keys = ("a.nl/target", "images.com/1.gif", "elsewhere.com/")
    assert [visit_to(run, key).header("referer") for key in keys] == ["http://a.nl/", "http://a.nl/", None]


def test_a_status_line_needs_no_version(run):
    assert run.logged("a.nl/old").status == 404 and "a.nl/new" in run.captures


@pytest.mark.parametrize(("name", "fetches"), [("open", 2), ("closed", 3), ("whole", 1)])
def test_a_part_is_completed(run, name, fetches):
    capture = run.capture(f"a.nl/{name}.js")
    assert capture.block == visit_to(run, f"a.nl/{name}.js").sent and capture.block.endswith(FILE)
    assert not capture.header("WARC-Truncated") and run.asked.count(f"a.nl/{name}.js") == fetches


@pytest.mark.parametrize("key", ["a.nl/capped.js", "a.nl/failing.js"])
def test_a_part_that_stays_one_is_marked(run, key):
    assert run.capture(key).header("WARC-Truncated") and run.capture(key).block.endswith(FILE[:10])
    assert "partial-content" in run.logged(key).annotations


def test_the_operators_cookie_stays_beside_the_sites(run):
    assert cookies(visit_to(run, "a.nl/after")) == ["consent=all", f"s={SESSION}"]


def test_the_operators_secrets_go_to_the_seeds_sites_only(run):
    assert visit_to(run, "img.a.nl/2.png").header("authorization") == "Bearer key"
    strangers = run.visits_to("short.com", "images.com", "nota.nl", "elsewhere.com", "secure.nl/plain")
    assert len({visit.host for visit in strangers}) == 5
    assert not any(visit.header("cookie") or visit.header("authorization") for visit in strangers)


@pytest.mark.parametrize("host", SWITCHES)
def test_a_link_does_not_switch_the_site(run, host):
    link, cookie, target = SWITCHES[host]
    visits = run.visits_to(f"{host}/article/")
    assert run.asked.index(host + link) < run.asked.index(visits[0].key) and len(visits) == len(ARTICLES)
    for visit in visits:
        assert set(cookies(visit)) == {"consent=all", f"s={SESSION}", cookie.partition("=")[0] + "=default"}
    assert target or f"{host}/en/about" in run.captures


def test_a_link_does_not_switch_the_session(run):
    assert b"English" in run.capture("php.nl/about?lang=en").block
    assert all(b"Dutch PHPSESSID=0" in run.capture(f"php.nl{path}").block for path in ("/print/1", *ARTICLES))


def test_a_seeds_choice_holds_for_its_own_pages(run):
    assert "lang=en" in cookies(visit_to(run, "two.nl/en/about"))
    assert not any("lang=en" in cookies(visit) for visit in run.visits_to("two.nl/article/"))


@pytest.mark.parametrize("host", WALLS)
def test_a_link_that_lets_us_in_counts_for_every_page(run, host):
    assert all(b"Welcome" in run.capture(host + path).block for path in ARTICLES)


def test_signed_links_to_another_host_do_not_pile_up(new_job):
    def album(visit):
        return leaf(visit) + image(
            *(f"http://cdn.com{visit.target}/{n}?Expires=1900000000" for n in range(4))
        )

    web = {"a.nl/": links(*(f"/{n}" for n in range(8))), "a.nl/robots.txt": text(), "a.nl/*": album}
    run = new_job(web, ["http://a.nl/"], DOWNLOAD_DELAY=0.05).run()
    before_last_page = run.asked[: run.asked.index(run.visits_to("a.nl")[-1].key)]
    assert sum(key.startswith("cdn.com") for key in before_last_page) > 14  # of 28; one a page without a wait


def test_a_gate_inside_a_site_is_passed_once(run):
    assert all(run.captures[f"gate.nl{path}"][-1].status == 200 for path in ARTICLES)
    assert len(run.visits_to("gate.nl/article/")) == len(ARTICLES) + 1
