"""What is taken for a URL in scripts and data, and what is not."""

import pytest

from archiver.web.extract import extract_links
from archiver.web.extract.collector import MAX_GUESSES
from archiver.web.http.framing import parse_head
from archiver.web.http.head import Head


def extracted(body, mime="text/html", url="http://a.nl/p/", **options):
    return extract_links(url, Head(200, {"content-type": [mime]}), body.encode(), guess=True, **options)


def guessed(*arguments, **options):
    return " ".join(link.url.removeprefix("http://a.nl") for link in extracted(*arguments, **options).guesses)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("var a = ['1.jpg', \"img/2.PNG?v=3\", `/3.webp`]", "/p/1.jpg /p/img/2.PNG?v=3 /3.webp"),
        ('location.replace("/nl/start")', "/nl/start"),
        ("window.location = 'nl/'", "/p/nl/"),
        ("window.open('popup.php?id=3&amp;x=1', 'w', 'width=3')", "/p/popup.php?id=3&x=1"),
        ('fetch("/api/items?page=1")', "/api/items?page=1"),
        (r'x = "https:\/\/cdn.nl\/a.mp4", y = "\u002Fb.css"', "https://cdn.nl/a.mp4 /b.css"),
        (r'document.write("<img src=\"/a.gif\"><a href=\'b.html\'>")', "/a.gif /p/b.html"),
        ('style.background = "url(/bg.png)"', "/bg.png"),
        ('x = root + "/logo.svg"', "/logo.svg"),
        ("x = /'/; y = '/after.png'", "/after.png"),
        ("x = '/foto/de kerk.jpg'", "/foto/de%20kerk.jpg"),
        ("<!--\nx = '/old.gif'\n//-->", "/old.gif"),
    ],
)
def test_urls_in_a_script(code, expected):
    assert guessed(f"<script>{code}</script>") == expected


@pytest.mark.parametrize(
    "code",
    [
        *(
            f'x = "{text}"'
            for text in (
                *("text/html", "application/ld+json", "image/svg+xml", "1.2.3", "v1.2", "div.item", ".jpg"),
                *("dd/mm/yyyy", "Europe/Amsterdam", "and/or", "Next.js", "user.name", "info@a.nl", "a.nl"),
                *(
                    "/user/:id",
                    "/img/{id}.png",
                    "/img/%s.png",
                    "/zoek?q=",
                    "/gi",
                    "/2",
                    "/>",
                    "//",
                    "./",
                    "*.png",
                ),
                *(
                    "www.b.nl/x.png",
                    "/blog/[slug]",
                    "http://",
                    "Open the file a.pdf",
                    "data:image/png;base64,A/b",
                ),
                *(
                    "/logout",
                    "/cart/add?id=1",
                    "/?add-to-cart=3",
                    "./node_modules/a/index.js",
                    "click.bs.modal",
                ),
            )
        ),
        'x = "/img/" + n + ".png"',
        "x = `/img/${n}.png`",
        'x = base + "/edit"',
        'x = (secure ? "https://ssl." : "http://www") + host; y = "http://localhost:3000/a.js"',
        'define(["./core", "../lib/mouse"]); token = "meta.tag.tag-name.xml"',
        '$("a.pdf").hide(); el.querySelector("img.svg")',
        'if (path === "/admin" || path.startsWith("/beheer")) {}',
        'require("./util.js"); x = {"./src/a.js": f}',
        "\n// x = '/gone.png'\n/* y = '/gone.gif' */",
    ],
)
def test_what_only_resembles_a_url(code):
    assert guessed(f"<script>{code}</script>") == ""


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<img onMouseOver=\"this.src='on.gif'\">", "/p/on.gif"),
        ('<a href="JavaScript:show(%27big.jpg%27)">x</a>', "/p/big.jpg"),
        ('<select><option value="/2019/">x<option value="nl">y</select>', "/2019/"),
        ('<p data-large_image="/l.jpg" data-url=/more data-version="1.2" data-to=".a">', "/l.jpg /more"),
        (
            '<p data-set="{&quot;bg&quot;:&quot;\\/b.jpg&quot;}" data-big-srcset="a.jpg 1x, c.jpg 2x">',
            "/b.jpg /p/a.jpg /p/c.jpg",
        ),
        ("<!--[if IE 6]><script src=fix.js></script><![endif]--><!-- <img src=no.png> -->", "/p/fix.js"),
        (
            '<script type="application/ld+json">{"@context":"https://schema.org","logo": "/l.png"}</script>',
            "/l.png",
        ),
        ('<script type="text/template"><img src="/t.png"><img src="/{{x}}.png"></script>', "/t.png"),
        ('<embed src="/f/p.swf?list=l.xml" flashvars="file=v.flv&amp;n=80">', "/p/v.flv /f/v.flv /p/l.xml"),
        ('<applet><param name=image value="sky.gif"><param name=speed value=1.5></applet>', "/p/sky.gif"),
    ],
)
def test_urls_in_markup(markup, expected):
    assert guessed(markup) == expected


def test_a_script_is_read_from_the_page_that_runs_it():
    code = 'a = "img/a.png"; b = "/collect"'
    page = {"document": "http://a.nl/p/"}
    assert guessed(code, "text/javascript", "http://s.a.nl/js/x.js", **page) == "/p/img/a.png /collect"
    assert guessed(code, "text/javascript", "http://ads.com/x.js", **page) == "/p/img/a.png"


@pytest.mark.parametrize("mime", ["application/json", "text/html", "text/plain"])
def test_json_gives_its_values_but_not_the_map_of_its_api(mime):
    body = '{"items": [{"img": "/a.jpg", "body": "<a href=\'/b\'>"}], "_links": {"self": "/api/1"}}'
    assert guessed(body, mime) == "/a.jpg /b"


def test_the_settings_of_a_gallery():
    body = '<g xmlns="http://g.org/ns"><i src="1.jpg"/><track><location>2.mp3</location></track></g>'
    assert guessed(body, "text/xml") == "/p/1.jpg /p/2.mp3"


def test_guesses_are_no_links_and_crowd_out_none():
    names = ",".join(f'"/{n}.png"' for n in range(MAX_GUESSES + 5))
    found = extracted(f"<script>x = [{names}]</script><a href=/real>x</a>")
    assert [link.url for link in found.links] == ["http://a.nl/real"]
    assert len(found.guesses) == MAX_GUESSES
    assert "guesses-capped" in found.notes


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            '<frameset rows="100%,*"><frame src="//b.nl/x/"><frame src=blank.html></frameset>',
            "http://b.nl/x/",
        ),
        ('<frameset cols="150,*"><frame src="//ad.nl/"><frame src="//b.nl/x/"></frameset>', "http://b.nl/x/"),
        ('<frameset><frame src="//b.nl/x/"></frameset>', "http://b.nl/x/"),
        ('<title>Koor</title><iframe src="//b.nl/x/" width="100%"></iframe>', "http://b.nl/x/"),
        ('<iframe src="//b.nl/x/" width="560"></iframe>', ""),
        ('<iframe src="//b.nl/embed/1"></iframe>', ""),
        (f'<p>{"Eigen tekst. " * 30}<iframe src="//b.nl/x/"></iframe>', ""),
    ],
)
def test_a_page_that_is_only_a_frame(markup, expected):
    assert extracted(markup).framed == expected


@pytest.mark.parametrize(
    ("markup", "paths"),
    [
        (
            '<meta name=citation_pdf_url content="/a.pdf"><meta name=description content="Read a.pdf">',
            ["a.pdf"],
        ),
        ('<tr data-x=1><p data-href="news/3" data-type="text/plain" data-url="www.b.nl/x">', ["news/3"]),
        ('<script>a = "img/my photo.jpg"; b = "cannot read img/x.jpg"</script>', ["img/my%20photo.jpg"]),
        ('<script>document.write("<img src=/a.gif alt=x>"); x.href=b.html;</script>', ["a.gif"]),
        ('<script>a = ["/api/vote?id=3", "/cart?add=3", "/post/3/like", "/voters"]</script>', ["voters"]),
    ],
)
def test_less_common_forms(markup, paths):
    head = parse_head(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
    found = extract_links("http://a.nl/", head, markup.encode(), guess=True)
    assert [guess.url for guess in found.guesses] == [f"http://a.nl/{path}" for path in paths]
