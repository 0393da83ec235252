import random

import pytest

from archiver.policies.traps.novelty import Novelty
from archiver.policies.traps.shapes import course_of, fault_of, pattern_of, plain_file, without_session
from archiver.web.extract import extract_links
from archiver.web.extract.wording import Wording
from archiver.web.head import Head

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


def test_a_pattern_leaves_out_numbers_and_values():
    assert pattern_of(f"{A}/agenda/2030/01?dag=ma") == "/agenda/N/N?dag"
    assert pattern_of(f"{A}/zoek?a=1&b=2") == pattern_of(f"{A}/zoek?c=3&a=4&b=5")


def test_a_calendar_has_one_course_to_the_past_and_one_to_the_future():
    months = [f"{A}/{month}" for month in ("11-2029", "12-2029", "1-2030", "2-2030")]
    future = set(map(course_of, months[1:], months))
    past = set(map(course_of, months, months[1:]))
    assert len(future) == len(past) == 1
    assert future != past


@pytest.mark.parametrize(
    ("embed", "plain"),
    [
        ("/a.css?t=1700000000", "/a.css"),
        ("/count?site=1&url=%2Ffoto%2F5", "/count"),
        ("/img?src=/foto/5.jpg", "/img?src=/foto/5.jpg"),
        ("/img?id=1700000000&w=800", "/img?id=1700000000&w=800"),
    ],
)
def test_an_embed_is_known_without_its_noise(embed, plain):
    assert plain_file(A + embed, f"{A}/foto/5") == A + plain


def test_numbers_and_dates_are_no_news_but_words_are_and_hosts_stand_apart():
    novelty = Novelty()

    def is_new(host, number, text):
        return novelty.of_page(host, f"http://{host}/{number}", Wording(text), (), ())

    is_new("a.nl", 1, "Maandag 1 maart: niets")
    is_new("a.nl", 2, "Dinsdag 2 maart: niets")
    assert not is_new("a.nl", 3, "Vrijdag 9 augustus: niets")
    assert is_new("a.nl", 4, "Zaterdag 10 augustus: kermis")
    assert is_new("b.nl", 3, "Vrijdag 9 augustus: niets")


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
        found = extract_links(url, Head(200, {"content-type": ["text/html"]}), body.encode())
        news += novelty.of_page("a.nl", url, found.wording, (), ())
    assert news < 15
