import re

import pytest

from archiver.collection.access import Access
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError

PAGE, TICKET = "https://a.nl/klacht", "https://desk.example/t/1"
OTHERS = ["https://a.nl/", "https://a.nl/klachten", "https://a.nl/klacht/meer", "https://b.nl/klacht"]


def listed(tmp_path, text):
    (tmp_path / "list").write_text(text + "\n", "utf-8")
    return Access([tmp_path / "list"])


@pytest.mark.parametrize(
    "text",
    [
        *(f"{PAGE}{end}" for end in ("", ",", ".", ";", ").", "#top", "  # court order, see b.nl")),
        *(f"<{PAGE}>,", f'"{PAGE}".', f"({PAGE})", f"“{PAGE}”", f"- {PAGE}", f"1. {PAGE}", f"[Zie]({PAGE})"),
        *(f"http://127.0.0.1:8080/news/{mode}{PAGE}" for mode in ("", "2025/", "20250301120000mp_/", "*/")),
        *(f"https://web.archive.org/web/{time}/a.nl/klacht" for time in ("2025", "20250301120000if_", "*")),
        *("localhost:8080/news/a.nl/klacht", "https://archief.example/web/2025/https:/a.nl/klacht."),
        f"https://archief.example/wayback/{PAGE}",
        f"http://localhost:8080/news/https://web.archive.org/web/2025/{PAGE}",
        "https://replayweb.page/?source=a.wacz#view=pages&url=https%3A%2F%2Fa.nl%2Fklacht&ts=2025",
        "https://eur03.safelinks.protection.outlook.com/?url=https%3A%2F%2Fa.nl%2Fklacht&data=05",
        *(f"{TICKET}{mark}{PAGE}" for mark in (",", ", ", ";", "\t", " ", "|")),
        *(
            f"{names}\n{TICKET},{PAGE}"
            for names in ("Ticket,Pagina", "URL,Betreft", "Melding,Wat", "URL,URL")
        ),
        f"URL;Verzoek\n{TICKET};Haal {PAGE} weg, graag",
        f"Verzoeken 2025\n\nDatum;Pagina;Reden\n1-3-2025;{PAGE};zie https://a.nl/",
        f"URL\n{PAGE}",
    ],
)
def test_an_entry_is_read_as_it_was_pasted(tmp_path, text):
    access = listed(tmp_path, text)
    assert [url for url in (PAGE, *OTHERS) if access.hides(url)] == [PAGE]


@pytest.mark.parametrize(
    "url",
    [
        *("https://a.nl/wiki/Smit_(zanger)", "https://a.nl/wiki/Jr.", "https://a.nl/artikel,1,2.html"),
        *("https://a.nl/2024/rapport.pdf", "https://a.nl/jaar verslag.pdf", "https://a.nl/x;id=1"),
        "https://web.archive.org/web/2025/https://b.nl/x",
    ],
)
@pytest.mark.parametrize("before", ["", "c.nl/x,\nc.nl/y,\nc.nl/z,\n", "URL,Reden\nc.nl/x,Vonnis\n"])
def test_a_url_that_looks_pasted_also_means_itself(tmp_path, before, url):
    rest = ",Vonnis" if "Reden" in before else ""
    access = listed(tmp_path, before + url + rest)
    assert access.hides(url.replace(" ", "%20")) and not any(map(access.hides, OTHERS))


def test_dots_and_loose_accents_mean_what_they_look_like(tmp_path):
    access = listed(tmp_path, "https://a.nl/map/...\nhttps://a.nl/cafe\u0301")
    assert access.hides("https://a.nl/map/x") and access.hides("https://a.nl/caf%C3%A9")
    assert not access.hides(PAGE)


def test_a_column_about_the_request_is_no_entry(tmp_path):
    assert [e.text for e in listed(tmp_path, f"Ticket,Pagina\n{TICKET},{PAGE}").entries] == [PAGE]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"Ticket,Pagina\n{TICKET},{PAGE}\n{TICKET},", "line 3: this row names nothing"),
        (f"Ticket,Pagina\n{TICKET},/klacht", "line"),
        (f"URL,Pagina\n{TICKET},/klacht", "line 2: cannot take down '/klacht'"),
        (f"Site,Pagina\na.nl,{PAGE}", "both the site a.nl and its page"),
        (f"oops\n{PAGE}", "line 1: cannot take down 'oops'"),
        (f"{PAGE} op verzoek", "a remark after #"),
        ("*", "cannot take down"),
    ],
)
def test_what_is_unclear_stops(tmp_path, text, words):
    with pytest.raises(ArchiverError, match=re.escape(words)):
        listed(tmp_path, text)


@pytest.mark.parametrize("text", ["", "# none yet", "Ticket;Pagina"])
def test_a_list_may_be_empty(tmp_path, text):
    assert not listed(tmp_path, text)


def test_a_new_list_is_noticed(tmp_path):
    collection = Collection.create(tmp_path)
    before = Access.of(collection)
    assert not (before or before.is_stale)
    (tmp_path / "takedown.txt").write_text(PAGE)
    assert before.is_stale and Access.around(collection.links / "x.parquet").hides(PAGE)
