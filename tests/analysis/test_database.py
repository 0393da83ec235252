import pytest

from archiver.analysis.database import LEAST_MEMORY, one, open_database


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://www.kb.nl/a@b", ["www.kb.nl", "kb.nl", "nl", "kb.nl"]),
        ("HTTP://me:pw@News.BBC.co.uk.:80?x=/", ["news.bbc.co.uk", "news.bbc.co.uk", "uk", "bbc.co.uk"]),
        ("http://jan.github.io", ["jan.github.io", "jan.github.io", "io", "jan.github.io"]),
        ("http://www.nl/", ["www.nl", "www.nl", "nl", "www.nl"]),
        ("http://a.xn--p1ai/", ["a.xn--p1ai", "a.xn--p1ai", "xn--p1ai", "a.xn--p1ai"]),
        ("http://192.0.2.1:8080/", ["192.0.2.1", "192.0.2.1", None, "192.0.2.1"]),
        ("http://[2001:db8::1]:80/", ["[2001:db8::1]", "[2001:db8::1]", None, "[2001:db8::1]"]),
        ("mailto:a@b.nl", [None] * 4),
    ],
)
def test_the_parts_of_a_url(db, url, expected):
    parts = "[host, without_www(host), host_tld(host), registered_domain(host)]"
    assert one(db, f"SELECT {parts} FROM (SELECT url_host(?) AS host)", url) == expected


def test_what_does_not_fit_is_spilled_and_cleared_away(tmp_path):
    with open_database(LEAST_MEMORY, tmp_path) as db:
        db.execute("CREATE TABLE big AS SELECT repeat('x', 1000) || i FROM range(150000) rows(i)")
        assert any(path.is_file() for path in tmp_path.rglob("*"))
    assert not list(tmp_path.iterdir())
