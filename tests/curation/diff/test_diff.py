import pytest

from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.web.rendering import PageRequest, Rendering
from support.captures import NOON
from support.command import answered, printed
from support.history import collection_of, head
from support.pdf import pdf
from support.renderings import running

URL = "http://a.nl/hours"
FIRST = "The reading room of the library is open to all."


def page(last, menu="Home"):
    return f'<title>Hours</title><nav><a href="/">{menu}</a></nav><main><p>{FIRST}<p>{last}</main>'


@pytest.fixture
def root(tmp_path):
    harvests = {
        "a 2008-01-01": {URL: page("It closes at five."), "http://a.nl/Hours": page("Another page.")},
        "b 2012-01-01": {URL: page("It closes at six.")},
        "c 2016-01-01": {"https://www.a.nl/hours": page("It closes at nine.")},
        "d 2020-01-01": {URL: page("It closes at nine.")},  # a revisit
        "e 2022-01-01": {URL: page("It closes at nine.", menu="Start")},
        "f 2024-01-01": {URL: (b"Not here", head(status="404 Not Found"))},
    }
    return collection_of(tmp_path / "c", harvests).root


def diff(root, *options, url=URL):
    return answered("diff", root, url, *options, "--json")


def test_the_default_is_the_latest_change_of_text(root):
    found = diff(root)
    assert (found["old"]["crawl"], found["new"]["time"]) == ("b", "2022-01-01T00:00:00Z")
    assert found["changes"] == [
        {"after": FIRST, "removed": ["It closes at six."], "added": ["It closes at nine."]}
    ]
    assert [capture["crawl"] for capture in found["captures"]] == list("abcdef")
    assert "has status 404" in found["notes"][0]
    assert "\n- It closes at six.\n+ It closes at nine.\n" in printed("diff", root, "a.nl/hours")


@pytest.mark.parametrize(
    ("options", "pair", "changed"),
    [
        ("--to 2012", "ab", True),
        ("--from 2008 --to 2020", "ad", True),
        ("--crawl d --crawl a", "ad", True),
        ("--from 2016", "ce", False),
    ],
)
def test_a_period_or_two_harvests_choose_the_pair(root, options, pair, changed):
    found = diff(root, *options.split())
    assert (found["old"]["crawl"] + found["new"]["crawl"], found["changed"]) == (pair, changed)
    assert bool(found["changes"]) == changed


def test_too_few_captures_are_named(root):
    with pytest.raises(
        ArchiverError, match=r"no two captures .* 6 captures .*2024-01-01T00:00:00Z \(status 404"
    ):
        diff(root, "--crawl", "a")
    with pytest.raises(ArchiverError, match="has no capture of"):
        diff(root, url="http://a.nl/absent")


def test_a_revisit_without_its_original_is_left_out_with_a_note(root):
    collection = Collection.open(root)
    for path in (collection.warc_path(warc := collection.sealed_warcs("c")[0]), collection.index_path(warc)):
        path.unlink()
    found = diff(root, "--to", "2020")
    assert (found["new"]["crawl"], "does not hold its original" in found["notes"][0]) == ("b", True)


def test_what_is_taken_down_is_not_shown(root):
    (root / "takedown.txt").write_text(URL)
    for url in (URL, "https://www.a.nl/hours"):
        with pytest.raises(ArchiverError, match="taken down"):
            diff(root, url=url)


def test_text_stays_text_in_the_terminal(tmp_path):
    texts = "plain", "[bold]x[/bold] :smile: \u202eevil \x9b2J"
    harvests = {
        f"h{n} 202{n}-01-01": {URL: (text.encode(), head("text/plain; charset=utf-8"))}
        for n, text in enumerate(texts)
    }
    shown = printed("diff", collection_of(tmp_path, harvests).root, URL)
    assert r"+ [bold]x[/bold] :smile: \u202eevil \x9b2J" in shown


def test_pdfs_are_compared_by_their_text(tmp_path):
    harvests = {
        f"h{n} 202{n}-01-01": {URL: (pdf(text=f"Budget {n}"), head("application/pdf"))} for n in (1, 2)
    }
    assert diff(collection_of(tmp_path, harvests).root)["changes"][0]["added"] == ["Budget 2"]


def test_a_rendered_page_is_compared_as_shown_unless_a_part_is_taken_down(tmp_path):
    collection, data = Collection.create(tmp_path), PageRequest("http://a.nl/data", "resource")
    for number, words in enumerate(("It opens at ten.", "It opens at noon.")):
        with running(collection, f"h{number}") as run:
            run.page(URL, b"<p>Loading", started=NOON + number * 9)
            run.answer(data, words.encode(), started=NOON + number * 9)
            run.commit()
            run.render(Rendering(url=URL, title="Hours", text=words), [data])
    assert diff(tmp_path)["changes"] == [
        {"after": "", "removed": ["It opens at ten."], "added": ["It opens at noon."]}
    ]
    (tmp_path / "takedown.txt").write_text(data.url)
    assert "opens" not in printed("diff", tmp_path, URL)
