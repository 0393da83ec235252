import pytest

from archiver.errors import ArchiverError
from archiver.focus.page import Outlink
from archiver.focus.reading import MAX_LINKS, MAX_TEXT_CHARS, read_file, read_page
from archiver.text.terms import Analyzer
from archiver.web.extract import extract_links
from archiver.web.http.head import Head

SITE = "http://site.test/"
ANALYZER = Analyzer()


def extract(text, mime="text/html", context=True):
    return extract_links(SITE, Head(200, {"content-type": [mime]}), text.encode(), context=context)


def read(text, mime="text/html", **options):
    return read_page(SITE, extract(text, mime), ANALYZER, **options)


def test_ten_words_on_each_side_of_an_anchor():
    words = [f"w{number}" for number in range(30)]
    before, after = " ".join(words[:15]), " ".join(words[15:])
    page = read(f"<title> High\nwater</title><p>{before}<a href=x><b>Dikes</b></a><script>no</script>{after}")
    assert page.title == "High water"
    assert page.links == [Outlink(SITE + "x", "Dikes", " ".join(words[5:25]))]
    assert page.text == f"High water {before} Dikes {after}"


def test_context_changes_nothing_else():
    html = """<svg><title>icon</title><a href=s>\0 1\0<a href=t>in</a></a></svg>&#0;<table><a href=u>u<tr><td>
    <template><a href=v>v</a></template><iframe srcdoc="<a href=w>w</a>"></iframe><img src=i>"""
    rich, plain = extract(html), extract(html, context=False)
    assert (rich.links, rich.notes, rich.text) == (plain.links, plain.notes, plain.text)
    assert (extract(html).title, extract(html).notes) == ("", ())


def test_links_are_distinct_pages():
    html = (
        "<a href=a>one</a><img src=i><a href=#top>top</a><a href=b>b</a><a href=a#x>two</a><a href=a>one</a>"
    )
    assert [link[:2] for link in read(html).links] == [(SITE + "a", "one two"), (SITE + "b", "b")]
    assert [link.url for link in read(html, wanted={SITE + "b"}).links] == [SITE + "b"]


def test_a_huge_page_is_bounded():
    word = "x" * MAX_TEXT_CHARS
    page = read(word + "".join(f"<a href={number}></a>" for number in range(MAX_LINKS + 5)) + word)
    assert (len(read(word * 2).text), len(page.links)) == (MAX_TEXT_CHARS, MAX_LINKS)
    assert max(len(link.context) for link in page.links) < 400


def test_plain_text_is_a_page_and_other_types_are_not():
    assert read("Floods <b>and\nfloods", "text/plain").terms == {"flood": 2}
    assert not read("floods", "text/css").text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("name", "start"), [("a.txt", ""), ("a.HTM", "<main>"), ("a", "<html>")])
def test_local_files(tmp_path, name, start, encoding):
    (tmp_path / name).write_text(f"{start}België\r\nloopt onder", encoding)
    assert read_file(tmp_path / name, ANALYZER).text == "België loopt onder"


@pytest.mark.parametrize(
    ("data", "message"), [(b"%PDF-1.4 obj", "neither"), (b"PK\3\4", "neither"), (b"", "no words")]
)
def test_a_file_without_text_is_refused(tmp_path, data, message):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(ArchiverError, match=message):
        read_file(tmp_path / "a", ANALYZER)
