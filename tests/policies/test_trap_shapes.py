import random

import pytest

from archiver.policies.traps.content import content_of
from archiver.policies.traps.novelty import Novelty
from archiver.policies.traps.shapes import fault_of, is_falling, shape_of, without_session
from archiver.web.extract import extract_links
from archiver.web.http.head import Head
from archiver.web.urls import host_of
from support.sites import image

A = "http://a.nl"
WORDS = ["molen", "gracht", "polder", "dijk", "sluis", "haven", "toren", "brug"]
ID = "0123456789abcdef" * 2


@pytest.mark.parametrize(
    ("target", "fault"),
    [
        ("/x/y/x/y/x/y/x/y", "repeating-path"),
        ("/?a=1&amp;a=1&amp;amp;a=1&a=1", "repeating-path"),
        ("/" + "x" * 2083, "long-url"),
        ("/x/y/x/y/x/y", ""),
        ("/tiles/1/1/1/1/1.png", ""),
        ("/?a=1&a=2&a=3&a=4&a=5", ""),
        ("/foto/-/resize/9x/-/format/auto/-/quality/smart/-/rotate/90/", ""),
    ],
)
def test_some_urls_give_themselves_away(target, fault):
    assert fault_of(A + target) == fault


@pytest.mark.parametrize(
    ("target", "bare"),
    [
        (f"/x;jsessionid={ID}?id=1", "/x?id=1"),
        (f"/x?id=1&PHPSESSID={ID}", "/x?id=1"),
        (f"/x?sid={ID}", "/x"),
        (f"/x?session={ID}", "/x"),
        (f"/(S({ID[:24]}))/x", "/x"),
        ("/x?sid=12", None),
        ("/x?session=plenaire-vergadering-2020", None),
        ("/x?session=begrotingsbehandeling", None),
    ],
)
def test_session_ids_are_told_from_names(target, bare):
    assert without_session(A + target) == (bare and A + bare)


@pytest.mark.parametrize(
    ("target", "name", "family"),
    [
        ("/agenda/2030/01?dag=ma", "/agenda/N/N?dag=ma", "?dag"),
        ("/index.php?title=Molen&action=edit", "/index.php?action=edit&title=*", "?action&title"),
        ("/2024/05/de-oude-molen/feed/", "/N/N/*/feed/", "/N/N/*/*/"),
        ("/wiki/Special:WhatLinksHere/Molen", "/wiki/Special:*/*", "/wiki/Special:*/*"),
        ("/nieuws/de-oude-molen.html", "/nieuws/*.html", "/nieuws/*"),
        ("/x;sid=12", "/x?sid=*", "?sid"),
    ],
)
def test_a_shape_leaves_out_numbers_and_names(target, name, family):
    assert shape_of(A + target) == (name, family)


def test_a_calendar_has_one_course_to_the_past_and_one_to_the_future():
    months = [f"{A}/{month}" for month in ("11-2029", "12-2029", "1-2030", "2-2030")]
    assert not any(map(is_falling, months[1:], months))
    assert all(map(is_falling, months, months[1:]))


def yield_of(novelty, url, body):
    found = extract_links(url, Head(200, {"content-type": ["text/html"]}), body.encode())
    return novelty.of_page(host_of(url), shape_of(url).family, content_of(url, found.page_text, found.links))


@pytest.mark.parametrize(
    ("body", "is_new"),
    [
        ("Vrijdag 9 augustus 2031: niets", False),
        ("Freitag 9 März: niets", False),
        ("5: niets 09-08-2031", False),
        ("niets<footer>niets 77</footer>", False),
        ('niets<img src="/a.gif?t=1700000000">', False),
        ('niets<img src="/a.gif?site=1&url=%2Ffoto%2F5">', False),
        ('niets<img src="/a.gif?id=1700000000&w=800">', True),
        ('niets<img src="/a.gif?src=/foto/5.jpg">', True),
        ('niets<a href="http://b.nl/5.pdf"></a>', True),
        ("Zaterdag 10 augustus: kermis", True),
        ("niets 731", True),
    ],
)
def test_what_is_news_after_an_empty_page(body, is_new):
    novelty = Novelty()
    for extra in ("", image("/a.gif")):
        yield_of(novelty, f"{A}/foto/1", f"Maandag 1 maart: niets{extra}")
    assert bool(yield_of(novelty, f"{A}/foto/5", body)) == is_new
    assert yield_of(novelty, "http://b.nl/foto/5", body)


@pytest.mark.parametrize(
    "template",
    [
        "<dt>Request</dt><dd>{id}</dd>",
        "<li><a>Posts</a></li><li>{slug}</li>",
        "<h1>Not<br>found</h1><p>Try {other}",
    ],
)
def test_an_empty_page_is_no_news_where_only_tags_part_its_words(template):
    novelty, rng, news = Novelty(), random.Random(0), 0
    for number in range(100):
        slug, other = "".join(rng.choices("abcdefghijklmnop", k=9)), " ".join(rng.sample(WORDS, 3))
        body, url = (
            template.format(id=rng.randbytes(16).hex(), slug=slug, other=other),
            f"{A}/x{number}/{slug}",
        )
        news += bool(yield_of(novelty, url, body))
    assert news < 15
