from operator import attrgetter
from pathlib import Path

import pytest
from warcio import ArchiveIterator

from archiver.web.extract import extract_links
from archiver.web.http.head import Head
from archiver.web.link import Link
from archiver.web.urls import normalize

PAGE = "http://a.nl/map/page"
WARCS = Path(__file__).parents[4] / "shared/data/warc"
NESTING = "<div>" * 20_000

links_and_notes = attrgetter("links", "notes")


def extract(markup, content_type="text/html", url=PAGE):
    body = markup if isinstance(markup, bytes) else markup.encode()
    return extract_links(url, Head(200, {"content-type": [content_type]}), body)


def found(*args):
    return [f"{link.kind} {link.url.removeprefix('http://a.nl')}" for link in extract(*args).links]


CASES = {
    '<a href="/1"></a><A HREF=2#x></A><a href=/1></a><a href></a><a name=x></a>': (
        "a /1,a /map/2,a /1,a /map/page"
    ),
    '<a href="mailto:a@a.nl"></a><a href="http://[x"></a><a href="javascript:go()"></a>': "",
    '<a href="/?a=1&amp;b&#61;2&reg=3" href=/no title="<a href=/no>"></a>': "a /?a=1&b=2&reg=3",
    '<a href=x></a><base target=y><base href="/een/"><base href="/twee/">': "a /een/x",
    '<base href="data:,x"><a href=x></a>': "a /map/x",
    '<base href="ftp://b.nl/"><a href=x></a><a href=/y></a><a href="http://a.nl/z"></a>': "a /z",
    "<!-- <a href=/no> --><textarea><a href=/no></textarea><script>'<a href=/no>'</script>": "",
    "<map><area href=/r></map><iframe src=/f><a href=/no></iframe>": "area /r,frame /f",
    "<iframe srcdoc=\"<img src=i><iframe srcdoc='&lt;a href=/d>'></iframe>\"></iframe>": "image /map/i,a /d",
    "<noscript><img src=/n></noscript>": "image /n",
    "<a href=/1></a><template><a href=/2></a><template><a href=/3></a></template></template><a href=/4>": (
        "a /1,a /2,a /3,a /4"
    ),
    '<img src=""><img src="#"><img src="data:,x"><img src=/i style=x><img src=/i>': "image /i",
    '<img srcset="/a,b.png 1x,/c.png, /d.png 100w 50h , /no.png (x, y),/e.png 1.5x,,">': (
        "image /a,b.png,image /c.png,image /d.png,image /e.png"
    ),
    '<link rel=preload as=image imagesrcset="/1 1x, /2 2x">': "image /1,image /2",
    '<img data-src=foto.jpg><p data-bg="url(/b)" data-srcset="/s 2x"><iframe data-src="/f"></iframe>': (
        "image /map/foto.jpg,frame /f,resource /b,image /s"
    ),
    '<p data-lazy=true data-bg="#fff" data-src="{{ foto }}.jpg" data-original="1.50" data-srcset="auto">': "",
    "<form action=/no><input type=IMAGE src=/k><input src=/no></form>": "image /k",
    "<table background=/t><tr><td background=c></table><p background=red>": "image /t,image /map/c",
    "<video poster=/p><source src=/v><track src=/t></video><audio src=/a>": (
        "image /p,media /v,media /t,media /a"
    ),
    "<object data=/o><param name=movie value=/m><param name=q value=/no></object><embed src=/e>": (
        "object /o,object /m,object /e"
    ),
    '<svg><use xlink:href="/s#i"/><use href="#no"/><image href="/i"/><a xlink:href="/a"></a></svg>': (
        "image /s,image /i,a /a"
    ),
    '<link rel="Alternate StyleSheet" href=/s><link rel=icon href=/i><link rel=manifest href=/m>': (
        "stylesheet /s,image /i,resource /m"
    ),
    "<link rel=preload as=font href=/f><link rel=modulepreload href=/j>": "resource /f,script /j",
    "<link rel=next href=/n><link rel=search href=/s><link rev=made href=/m>": "link /n,link /s,link /m",
    "<link rel=alternate type=application/rss+xml href=/f><link rel=alternate href=/en>": "feed /f,link /en",
    "<link rel=preconnect href=//b.nl><link rel=dns-prefetch href=//b.nl><link rel=pingback href=/x>": "",
    '<meta property=og:image content=/o><meta property=og:site_name content="a.nl/x">': "image /o",
    "<meta http-equiv=REFRESH content=\"0 ; URL = '/r' x\"><meta http-equiv=refresh content=5>": "refresh /r",
    '<meta http-equiv=refresh content="1,/r"><meta http-equiv=refresh content="url=/no">': "refresh /r",
    '<style>@import "/s";</style><p style="background:url(&quot;/b&quot;)">': "stylesheet /s,resource /b",
    '<script src=/s></script><script type=module>import "./m.js"</script>': "script /s,script /map/m.js",
    '<script type=text/template>import "/no.js"</script>': "",
    '<script type=importmap>{"imports": {"a": "/a.js", "b/": "/b/", "c": "c", "d": 1},'
    ' "scopes": {"/": {"e": "./e.js"}}}</script><script type=importmap>[</script>': (
        "script /a.js,script /map/e.js"
    ),
}


@pytest.mark.parametrize(("markup", "expected"), CASES.items())
def test_markup(markup, expected):
    assert ",".join(found(markup)) == expected


@pytest.mark.parametrize(("markup", "expected"), CASES.items())
def test_the_same_is_found_under_deep_nesting(markup, expected):
    assert ",".join(found(NESTING + markup)) == expected


def test_frameset():
    assert found("<frameset><frame src=/l><frame src=/r></frameset>") == ["frame /l", "frame /r"]


@pytest.mark.parametrize("start", ["", NESTING], ids=["tree", "flat"])
def test_anchor_text(start):
    markup = f"""{start}<a href=1> Het <b>oude</b>\n  caf&eacute; <style>p{{}}</style></a>
        <a href=2> <img alt=""><img src=data: alt=" Ons  logo"></a><a href=3>{"woord " * 1000}</a>"""
    first, second, third = (link.text for link in extract(markup).links)
    assert (first, second) == ("Het oude café", "Ons logo")
    assert third.startswith("woord woord") and len(third) <= 500


@pytest.mark.parametrize(
    ("meta", "expected"),
    [
        ("name=robots content='noindex, NOFOLLOW'", True),
        ("name=Archiver content=none", True),
        ("name=otherbot content=nofollow", False),
        ("name=robots content='follow, max-image-preview: none'", False),
    ],
)
def test_nofollow(meta, expected):
    assert extract(f"<img src=/i><a href=/1></a><a href=/2 rel='ugc NoFollow'></a><meta {meta}>").links == [
        Link("http://a.nl/i", "image"),
        Link("http://a.nl/1", "a", "", expected),
        Link("http://a.nl/2", "a", "", True),
    ]


@pytest.mark.parametrize(
    ("start", "charset", "encoding", "query"),
    [
        ("", "; charset=ISO-8859-1", "cp1252", "%E9%80"),
        ("<meta charset=utf-8>", '; charset="latin1"', "cp1252", "%E9%80"),
        ("<meta charset=iso-8859-15>", "; charset=nonsense", "iso8859-15", "%E9%A4"),
        ("<meta content='text/html; charset=l9' http-equiv=Content-Type>", "", "iso8859-15", "%E9%A4"),
        (" " * 2000 + "<meta charset=l9>", "", "iso8859-15", "%E9%A4"),
        ("<!-- <meta charset=koi8-r> --><meta content='charset=koi8-r'>", "", "cp1252", "%E9%80"),
        ("<meta charset=utf-16>", "", "utf-8", "%C3%A9%E2%82%AC"),
        ("", "; charset=latin1", "utf-8-sig", "%C3%A9%E2%82%AC"),
        ("", "", "utf-16", "%C3%A9%E2%82%AC"),
        ("", "", "utf-8", "%C3%A9%E2%82%AC"),
    ],
)
def test_encodings(start, charset, encoding, query):
    (link,) = extract(f"{start}<a href='/é?é€'>é€</a>".encode(encoding), "text/html" + charset).links
    assert (link.url, link.text) == (f"http://a.nl/%C3%A9?{query}", "é€")


@pytest.mark.parametrize(
    ("label", "written", "text"),
    [
        ("shift_jis", b"\x95\x5c\x87\x40", "表①"),
        ("euc-jp", b"\xc9\xbd\xad\xa1", "表①"),
        ("iso-2022-jp", b"\x1b$BI=\x1b(B", "表"),
        ("gb2312", b"\xd6\xd0\x81\x30\x8a\x31", "中ä"),
        ("big5", b"\xa4\xa4\xa3\xe1", "中€"),
        ("ks_c_5601-1987", b"\x8c\x63", "똠"),
        ("koi8-r", b"\xc4\xc1", "да"),
        ("ISO_8859-9:1989", b"\x80\xfd", "€ı"),
    ],
)
def test_legacy_encodings_are_read_as_browsers_read_them(label, written, text):
    anchor, meta = b"<a href=/x>%s</a>" % written, f"<meta charset={label}>".encode()
    late = b"<body><p>" + b"x" * 2000 + meta
    for start, charset in [(b"", f"; charset={label}"), (meta, ""), (late, "")]:
        assert [link.text for link in extract(start + anchor, "text/html" + charset).links] == [text]


@pytest.mark.parametrize("padding", [2 << 20, 5 << 20])
def test_a_large_import_map_is_read(padding):
    imports = '{"/key.js": "/a.js", "%s" : "\\/b.js"}' % ("x" * padding)
    assert found(f'<script type=importmap>{{"imports": {imports}}}</script>') == [
        "script /a.js",
        "script /b.js",
    ]


def test_every_byte_of_a_windows_1252_query_survives():
    assert found(b"<a href='/?\xd1\x81'>", "text/html; charset=latin1") == ["a /?%D1%81"]


def test_an_empty_xhtml_script_does_not_swallow_the_page():
    markup = '<html><head><title/><script src="/s"/></head><body><a href="/a">x</a></body></html>'
    assert found(markup, "application/xhtml+xml") == ["script /s", "a /a"]


def test_a_repeated_reference_is_resolved_for_its_own_page():
    markup = "<a href=/x></a><a href=//c.nl></a><a href=y></a><a href=?z></a>"
    extract(markup)
    urls = [link.url for link in extract(markup, url="https://b.nl/m/n").links]
    assert urls == ["https://b.nl/x", "https://c.nl/", "https://b.nl/m/y", "https://b.nl/m/n?z"]


HOSTILE = {
    "nesting": "<div>" * 50_000 + "</div>" * 50_000,
    "attributes": "<p " + " ".join(f"a{n}" for n in range(50_000)) + ">",
    "quoted brackets": "<p " + " ".join(f'a{n}=">"' for n in range(50_000)) + ">",
    "hidden attributes": '<!-- <p a=" --><p ' + " ".join(f"a{n}" for n in range(50_000)) + '>">',
    "open formatting": "<p>" + "".join(f"<b id={n}>" for n in range(4000)) + "<p>x" * 4000,
    "large formatting": f"<p><b title={'x' * 500_000}>" + "<p>x" * 4000,
    "attribute names": "".join(f"<p a{n} b{n} c{n} d{n} e{n} f{n}>" for n in range(9000)),
    "many bodies": "".join(f"<body a{n} b{n} c{n} d{n}>" for n in range(9000)),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_markup_keeps_its_links(name):
    links, notes = links_and_notes(extract(f"<a href=/voor>voor</a>{HOSTILE[name]}<a href=/na>na</a>"))
    assert links == [Link("http://a.nl/voor", "a", "voor"), Link("http://a.nl/na", "a", "na")]
    assert notes == (("markup-flattened",) if name == "nesting" else ())


def test_a_repeated_style_is_read_up_to_a_limit_and_the_anchors_stand():
    markup = f"<p><b style='background:url(/b.png);{'x' * 100_000}'>{'<p>x' * 1000}<a href=/na>na</a>"
    links, notes = links_and_notes(extract(markup))
    assert ([link.url for link in links], notes) == (
        ["http://a.nl/b.png", "http://a.nl/na"],
        ("links-capped",),
    )


def test_a_link_after_very_many_attributes():
    assert found("<a " + " ".join(f"a{n}=1" for n in range(50_000)) + " href=/x>") == ["a /x"]


def test_links_are_capped_with_a_note():
    links, notes = links_and_notes(extract(f"<base href=/{'x' * 60_000}/>" + "<a href=y></a>" * 2000))
    assert 500 < len(links) < 2000 and notes == ("links-capped",)


def test_an_absurdly_long_link_is_noted():
    assert links_and_notes(extract(f"<a href=/{'x' * 70_000}>")) == ([], ("link-too-long",))


@pytest.mark.skipif(not WARCS.exists(), reason="the sample WARCs are absent")
def test_the_anchors_of_a_real_crawl():
    pages = anchors = 0
    with (WARCS / "aut/example.warc.gz").open("rb") as file:
        for record in ArchiveIterator(file):
            head = record.http_headers
            if record.rec_type == "response" and head and head.get_statuscode() == "200":
                content_type, url = head.get("content-type", ""), record.rec_headers["WARC-Target-URI"]
                if "html" in content_type:
                    links = extract(record.content_stream().read(), content_type, normalize(url)).links
                    pages, anchors = pages + 1, anchors + sum(link.kind == "a" for link in links)
    assert (pages, anchors) == (94, 37_794)


@pytest.mark.parametrize("opener", ["<font size=2>regel<br>", "<div>", "<table><tr><td>"])
@pytest.mark.parametrize(
    ("tail", "link"),
    [
        ("<style>p{background:url(/bg.png)}</style>", Link("http://a.nl/bg.png", "resource")),
        ('<script type=module>import "/m.js"</script>', Link("http://a.nl/m.js", "script")),
        ("<a href=/z>laatste</a>", Link("http://a.nl/z", "a", "laatste")),
    ],
)
def test_links_survive_the_parsers_limit_on_depth(opener, tail, link):
    links, notes = links_and_notes(extract(opener * 600 + tail))
    assert (links, notes) == ([link], ("markup-flattened",))
