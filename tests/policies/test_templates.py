"""Pages of one template share a signature, and a page with something of its own does not."""

import pytest

from archiver.frontier.entry import Entry
from archiver.frontier.host import Domain, Host
from archiver.policies.rendering import Gains, RenderPolicy, Trace
from archiver.policies.rendering.template import only_code_of, template_of
from archiver.web import link as kinds
from archiver.web.link import Link
from archiver.web.rendering import PageRequest, PageResponse, Rendering
from support.sites import prose

URL = "http://a.nl/b/c.html"


def article(n, more=""):
    return f"""<script src="/app.{n * 7919:08x}.js?ver=6.{n}" nonce="{prose(n, 1)[3:]}"></script>
    <script>var post = {{"id": {n}, "title": "{prose(n, 1)[3:]}(x)"}};
    track('{prose(n + 500, 1)[3:]}()');</script>
    <script type="application/ld+json">{{"name": "{n}"}}</script>
    <div id="comments-{n}" class="box"></div>{prose(n)}{"<div></div>" * n}{more}""".encode()


def test_nonces_ids_versions_and_data_make_no_new_template():
    assert len({template_of(article(n)) for n in range(1, 40)}) == 1


def test_a_page_without_code_has_no_template():
    assert not template_of(b'<div id="a"></div><script type="application/ld+json">{}</script>')


def test_a_script_or_container_of_its_own_makes_a_new_one():
    own = ["", '<script src="/map.js"></script>', "<script>draw()</script>", "<div id=map> </div>"]
    own += ['<ul class="list">Laden…</ul>', "<photo-wall></photo-wall>", '<div data-chart="7"></div>']
    assert len({template_of(article(1, more)) for more in own}) == len(own)


@pytest.mark.parametrize(
    ("source", "stored"), [("js/a.js", "5dd821e6"), ("../js/a.js", "efb04ae2"), ("/js/a.js", "0a93844f")]
)
def test_a_template_keeps_the_name_under_which_stored_pages_wait(source, stored):
    body, host = f"<script src={source}></script><div id=map></div>".encode(), Site().host
    assert RenderPolicy("auto", {}).choose(Entry(URL, "a.nl", path="L"), body, (), host).template == stored


FILES = """<SCRIPT data-src="no.js" src="../A.js?x=1&amp;y=2"></SCRIPT>
<script async src='//b.nl/b.js'></script>"""


def test_the_files_that_are_all_of_a_pages_code():
    found = only_code_of(f"{FILES}<p class=button>version = 1".encode(), URL)
    assert found == ["http://a.nl/A.js?x=1&y=2", "http://b.nl/b.js"]


@pytest.mark.parametrize(
    "more",
    [
        "<script>go()</script>",
        "<script title=' src=\"a.js\"'>go()</script>",
        '<script src="data:,go()"></script>',
        '<script src="a.js" onerror="go()"></script>',
        '<script src="//b.nl/c.js" crossorigin></script>',
        '<script type="module" src="//b.nl/c.js"></script>',
        "<img/onLoad = go()>",
        '<a href="javascript:go()">',
        "<iframe src=/map></iframe>",
        "<object data=/map.svg></object>",
        "<base href=/other/>",
    ],
)
def test_a_page_may_have_other_code(more):
    assert only_code_of((FILES + more).encode(), URL) is None


class Site:
    def __init__(self):
        self.policy, self.host = RenderPolicy("auto", {}), Host("a.nl", Domain("a.nl"))

    def page(self, body=article(1)):  # noqa: B008
        choice = self.policy.choose(Entry("http://a.nl/x", "a.nl", path="L"), body, (), self.host)
        self.policy.count(choice, self.host)
        return choice

    def rendered(self, choice, has_gain):
        return self.policy.learn(choice.template, has_gain, self.host)


def test_samples_thin_out_and_a_late_find_brings_back_the_rest():
    site, chosen = Site(), []
    for number in range(1, 1500):
        if (choice := site.page()).why:
            chosen.append(number)
            assert not site.rendered(choice, has_gain=number == 1)
    assert chosen == [1, 2, 12, 102, 1002]
    assert site.rendered(choice, has_gain=True)
    assert site.page().why == "pays"


def test_of_pages_marked_as_no_content_one_without_a_query_is_a_sample():
    site, whys = Site(), []
    for target in ("edit?page=1", "login", "print"):
        page = Entry(f"http://a.nl/{target}", "a.nl", path="L")
        choice = site.policy.choose(page, article(1), (), site.host, is_marked=True)
        site.policy.count(choice, site.host)
        whys.append(choice.why)
    assert whys == ["", "sample", ""]


def test_a_host_remembers_only_so_many_templates():
    site = Site()
    choices = [site.page(f"<script>{prose(n, 1)[3:]}()</script>".encode()) for n in range(3000)]
    assert len(str(site.host.patterns)) < 10_000
    assert sum(bool(choice.why) for choice in choices) < 150


def got(url, body, kind=kinds.RESOURCE, sent=b""):
    return PageRequest(url, kind, "POST" if sent else "GET", {}, sent), PageResponse(200, [], body.encode())


def advertisement(n):
    picture = f"http://ads.com/c/{n * 104729:x}a1.jpg"
    answers = [got(f"http://ads.com/ad?r=0.{n * 987654321}&on=http://a.nl/{n}", picture + prose(n + 500, 50))]
    return (
        prose(n + 500, 50),
        [Link(picture, kinds.IMAGE)],
        [*answers, got(picture, prose(n, 99), kinds.IMAGE)],
    )


SCRIPTS = {
    "ping": (False, lambda n: ("", [], [got(f"http://a.nl/seen/{n}", "ok")])),
    "count": (False, lambda n: ("", [], [got(f"http://a.nl/views/{n}", f'{{"views": {n + 70}}}')])),
    "menu": (False, lambda n: (prose(0), [Link("http://a.nl/over", kinds.ANCHOR)], [])),
    "share": (False, lambda n: ("", [Link(f"http://social.com/share?u={n}", kinds.ANCHOR)], [])),
    "view": (False, lambda n: ("", [Link(f"http://a.nl/list?of={n}&a=1&b=2&c=3", kinds.ANCHOR)], [])),
    "advertisement": (False, advertisement),
    "text": (True, lambda n: (prose(n + 500), [], [])),
    "link": (True, lambda n: ("", [Link(f"http://a.nl/more/{n}", kinds.ANCHOR)], [])),
    "price": (True, lambda n: (f"{n + 70}", [], [got(f"http://a.nl/price/{n}?_=17000{n}", f"[{n + 70}]")])),
    "chart": (True, lambda n: ("", [], [got("http://api.com/q", prose(n, 50), sent=b'{"id": %d}' % n)])),
    "tiles": (True, lambda n: ("", [], [got(f"http://maps.com/9/{n}/7.png", prose(n, 50), kinds.IMAGE)])),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_what_counts_as_a_gain_after_the_first_render(name):
    counts, script = SCRIPTS[name]
    gains, found = Gains(), []
    for n in range(1, 6):
        (text, links, answers), url = script(n), f"http://a.nl/{n}"
        page = PageResponse(200, [("Content-Type", "text/html")], article(n))
        found.append(any(gains.of(Trace(url, page, Rendering(url, text=text, links=links), answers))))
    assert found[1:] == [counts] * 4
