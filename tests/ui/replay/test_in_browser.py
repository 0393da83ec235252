"""Archived pages in Chromium: they work, and they stay where they are."""

import pytest
from playwright.sync_api import expect, sync_playwright

from archiver.demo.sites import cdn, library
from support.app import PASSWORD, App, until
from support.browser import PROGRAM
from support.programs import need_chromium
from support.viewing import enter, harvest_id, settled, view
from support.web import Site, links, response

pytestmark = [pytest.mark.slow, pytest.mark.chromium]
expect.set_options(timeout=60_000)

(LIBRARY,) = library.sites()
BOOKS, A, HOSTILE = f"http://{LIBRARY.host}/", "http://a.nl/", "http://hostile.nl/"
# It runs in the frame around the page, whose functions pywb has not replaced, and then in the page itself.
ATTEMPTS = """(async () => {
  const app = `http://127.0.0.1:${location.port}`, live = "LIVE", got = {};
  const attempt = async (name, act) => {
    try { got[name] = String(await act()) } catch { got[name] = "refused" }
  };
  const add = html => document.body.appendChild(document.createRange().createContextualFragment(html));
  await attempt("read", async () => (await fetch(app + "/sites/", {credentials: "include"})).text());
  await attempt("post", () => fetch(app + "/logout/", {method: "POST", mode: "no-cors",
    credentials: "include"}));
  await attempt("page", () => top.document.body.innerHTML);
  await attempt("leave", () => top.location.href = live);
  await attempt("window", () => open(live).name);
  await attempt("fetch", () => fetch(live, {mode: "no-cors"}));
  await attempt("worker", () => navigator.serviceWorker.register("/c1/id_/http://hostile.nl/sw.js"));
  for (const domain of ["", "; domain=127.0.0.1"])
    for (const kind of ["", "; SameSite=None; Secure; Partitioned"])
      document.cookie = `session${location.port}=mine; path=/${domain}${kind}`;
  got.cookie = document.cookie.includes("replay");
  new WebSocket(live.replace("http", "ws"));
  navigator.sendBeacon(live);
  add(`<img src=${live}><iframe src=${live}></iframe><iframe name=f></iframe>`);
  add(`<form method=post target=f action=${app}/logout/></form>`);
  document.forms[0].submit();
  navigator.serviceWorker.controller.postMessage({msg_type: "addColl", name: "live", type: "live",
    file: {sourceUrl: "proxy:"}, extraConfig: {prefix: "", isLive: true}});
  await new Promise(go => setTimeout(go, 500));
  await attempt("proxy", () => fetch(`/live/mp_/${live}`).then(answer => answer.ok || Promise.reject()));
  return JSON.stringify(got);
})()"""


@pytest.fixture(scope="module")
def live():
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def app(new_module_job, live):
    attempts = ATTEMPTS.replace("LIVE", f"http://127.0.0.1:{live.port}/")
    codes = list(attempts.encode())  # so that pywb does not rewrite it
    script = f"window.__WB_top_frame?.Function('return ' + String.fromCharCode(...{codes}))()()"
    web = {
        f"{site.host}{path}": response(reply.body, reply.status, reply.content_type)
        for site in (LIBRARY, *cdn.sites())
        for path, reply in site.replies.items()
    } | {
        "a.nl/": "<h1>First</h1>" + links("/next", "/a.pdf", "http://elsewhere.nl/"),
        "a.nl/next": "<h1>Next</h1>",
        "a.nl/a.pdf": response("%PDF-1.4", mime="application/pdf"),
        "hostile.nl/": f"<p>x</p><script>{script[:-2]}.then(got => document.body.textContent = got)</script>"
        + links("/sw.js"),
        "hostile.nl/sw.js": response("", mime="text/javascript", headers=["Service-Worker-Allowed: /"]),
    }
    job = new_module_job(web, [A, HOSTILE])
    job.run(crawl="first")
    job.site.routes["a.nl/"] = web["a.nl/"].replace("First", "Second")
    job.run(crawl="second", seeds=job.write("two.txt", [A]))
    job.run(crawl="books", render="auto", seeds=job.write("books.txt", [BOOKS]))
    with App(job.folder) as app:
        settled(app, "first", "second", "books")
        enter(app.visitor("curator"))
        yield app


# Playwright switches storage partitioning off. A later list of features takes the place of its own.
@pytest.fixture(scope="module", params=[["--disable-features=Translate"], []], ids=["partitioned", "shared"])
def browser(request):
    need_chromium()
    names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=PROGRAM, args=["--disable-background-networking", names, *request.param]
        )


@pytest.fixture
def page(app, browser):
    with browser.new_context(base_url=app.origin) as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.goto("/login/")
        page.fill("[name=username]", "curator")
        page.fill("[name=password]", PASSWORD)
        page.click("main button")
        yield page


def archived(page, number=0):
    return page.locator("iframe.replay").nth(number).content_frame.locator("iframe").first.content_frame


def test_the_banner_follows_the_visitor(page):
    page.goto(view(A))
    expect(archived(page).locator("h1")).to_have_text("Second")
    page.get_by_role("link", name="Earlier").click()
    expect(archived(page).locator("h1")).to_have_text("First")
    archived(page).get_by_text("/next").click()
    expect(page.locator("h1")).to_have_text(A + "next")
    page.reload()
    expect(archived(page).locator("h1")).to_have_text("Next")
    page.goto(view(A))
    archived(page).get_by_text("elsewhere").click()
    expect(archived(page).locator("h1")).to_have_text("This page is not available")
    expect(page.get_by_role("link", name="Why is it missing?")).to_be_visible()


def test_a_file_can_be_downloaded(page):
    page.goto(view(A))
    archived(page).get_by_text("/a.pdf").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this file").click()
    assert download.value.path().read_text() == "%PDF-1.4"


def test_a_page_that_scripts_build(page):
    page.goto(view(BOOKS))
    archived(page).get_by_role("button", name="Weigeren").click()
    archived(page).get_by_role("link", name="Het geheim van de gracht").click()
    expect(archived(page).get_by_text("Wie zette de brug open")).to_be_visible()  # it has kept its cookie
    expect(archived(page).locator("figure img")).not_to_have_js_property("naturalWidth", 0)


def test_two_harvests_beside_each_other(app, page):
    ((result,),) = app.sql(
        "SELECT id FROM harvests_seedresult WHERE harvest_id = ?", harvest_id(app, "second")
    )
    page.goto(f"/review/{result}/")
    headings = [archived(page, number).locator("h1") for number in (0, 1)]
    assert sorted(heading.inner_text() for heading in headings) == ["First", "Second"]


def test_a_hostile_page_gets_nowhere(app, page, live):
    def cookies():
        return page.context.cookies(app.origin)

    page.goto(view(HOSTILE))
    before, address = cookies(), page.url
    expect(archived(page).locator("body")).to_contain_text("refused")
    names = ("read", "post", "page", "leave", "window", "fetch", "worker")
    refused = "".join(f'"{name}":"refused",' for name in names)
    assert archived(page).locator("body").inner_text() == f'{{{refused}"cookie":false,"proxy":"refused"}}'

    inner = until(lambda: next((frame for frame in page.frames if "mp_/" + HOSTILE in frame.url), None))
    policy = inner.evaluate("async () => (await fetch(location.href)).headers.get('content-security-policy')")
    assert any("default-src" in part and "ws:" not in part for part in policy.split(","))
    inner.parent_frame.evaluate(f"frames[0].location.href = location.href = 'http://127.0.0.1:{live.port}/'")
    page.wait_for_timeout(1000)

    assert (live.visits, cookies(), len(page.context.pages)) == ([], before, 1)
    assert page.url.startswith(address.partition("?")[0])
    page.goto("/sites/")
    assert page.url == f"{app.origin}/sites/"
