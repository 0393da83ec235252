import csv
import io
from dataclasses import replace

import pytest

from archiver.seeds import read_seeds

SPREADSHEET = """\
Selectie 2030;;;;;;;
Website;Naam;Max. grootte;Frequentie;Toestemming;Embargo tot;Toegang;Afdeling
www.krant.example;De Krant;1,5 GB;wekelijks;ja;1-2-2099;leeszaal;Nieuws
https://café.example/;Café;;;geweigerd;;openbaar;
https://groot.example/;;heel veel;;;;;
www.krant.example;De Krant;1,5 GB;wekelijks;ja;1-2-2099;leeszaal;Nieuws
https://datum.example/;;;;;1/2/2099;;
https://café.example/;Café;;;geweigerd;2099-01-01;;
https://wie.example/;;;;misschien;;;
""".encode("cp1252")


def figures(page):
    return [dd.text for dd in page.tree.xpath("//dl[@class='figures']//dd")]


def test_a_spreadsheet_is_previewed_and_then_added_once(register):
    preview = register.preview(SPREADSHEET)
    assert figures(preview) == ["2", "0", "1", "4"]
    for words in (
        "Max. grootte Most data 1.5 GB",
        "Toegang Who may see it Reading room only",
        "Afdeling Kept with the site as it is Nieuws",
        "Line 5 https://groot.example/ Max. grootte: 'heel veel' is not a size",
        "Embargo tot: '1/2/2099' can be read in two ways",
        "repeats line 4 with other options",
        "'misschien' is not a permission",
    ):
        assert words in preview.text
    assert register.shown() == []

    assert "2 sites were added" in preview.submit("Add 2 sites", frequency="yearly").text
    assert "has been added already" in preview.submit("Add 2 sites").text
    paper, cafe = register.rows().values()
    assert {name: value for name, value in paper.items() if value} == {
        "url": "www.krant.example/",
        "name": "De Krant",
        "max_bytes": "1.5 GB",
        "frequency": "weekly",
        "permission": "granted",
        "embargo_until": "2099-02-01",
        "reading_room_only": "yes",
        "Afdeling": "Nieuws",
    }
    assert (cafe["permission"], cafe["frequency"], cafe["reading_room_only"]) == ("refused", "yearly", "no")


@pytest.mark.slow
def test_known_sites_are_shown_and_updated_only_on_request(register, new_register):
    other = new_register()
    other.add("url,permission\nhttp://www.elders.example/,refused\n")
    register.add("url,scope,embargo,notes\na.example,host,2099-01-01,mine\nb.example,,,\nc.example,,,\n")
    again = "url,scope,embargo\na.example,domain,\nb.example,,\nhttp://www.c.example,,\nelders.example,,\n"

    preview = register.preview(again)
    assert figures(preview) == ["1", "3", "0", "0"]
    assert "Scope: The whole site → The whole site with its subdomains" in preview.text
    assert "Looks like https://c.example/" in preview.text
    assert f"{other.name} Permission refused" in preview.text
    preview.submit("Add 1 site")
    assert list(register.rows()) == ["a.example/", "b.example/", "c.example/", "elders.example/"]
    assert register.rows()["a.example/"]["scope"] == "host"

    register.preview(again).submit("Save", update="on", alike="on")
    rows = register.rows()
    assert "http://www.c.example/" in rows
    assert [rows["a.example/"][name] for name in ("scope", "embargo_until", "notes")] == [
        "domain",
        "2099-01-01",
        "mine",
    ]


@pytest.mark.slow
def test_a_refusal_reaches_a_site_that_the_list_spells_otherwise(register):
    register.add("café.example")
    register.preview("url,permission\nhttp://www.café.example,refused\n").submit("Save", update="on")
    assert register.shown("q=Café.example&rights=refused") == ["https://café.example/"]


@pytest.mark.slow
def test_rights_and_frequencies_that_are_not_understood_are_pointed_out(register):
    preview = register.preview("url,Embargo?,Status toestemming,frequency\na.example,4 maart 2099,nee,soms\n")
    assert "Embargo until 2099-03-04" in preview.text
    assert "'Status toestemming' sets no rights" in preview.text
    assert "'soms' sets no frequency" in preview.text


def test_a_download_reads_back_the_same_and_holds_no_formula(register, new_register, tmp_path):
    register.add("url,=sum,frequency\nhttps://a.example/x?q=1;2,@cmd,now and then\nb.example,,\n")
    values = {
        "name": '=HYPERLINK("x")',
        "category": "-1; nieuws",
        "notes": '\'=one, "two"\n\n# three\nhttps://c.example/;d\n+31 ë',
        "max_bytes": "2 GiB",
        "max_pages": "10.000",
        "max_depth": "0",
        "delay": "1234ms",
        "exclude": "/agenda/\nre:a{1,2}b",
        "not_traps": "/kalender/",
        "robots": "ignore",
        "render": "never",
        "permission": "notified",
        "permission_date": "2030-01-02",
        "permission_note": "By letter",
        "embargo_until": "2099-03-04",
        "reading_room_only": "yes",
    }
    assert "are saved" in register.list().follow("a.example").follow("Edit").submit("Save", **values).text
    download = register.download()
    cells = [cell for row in csv.reader(io.StringIO(download.decode("utf-8-sig"))) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]

    copy = new_register()
    copy.add(download)
    assert copy.download() == download
    form = copy.list().follow("HYPERLINK").follow("Edit").tree.forms[1].fields
    assert {name: form[name].strip() for name in values} == values | {"max_pages": "10000", "delay": "1.2340"}
    assert "nothing new in this list" in register.preview(download).text

    (path := tmp_path / "seeds.csv").write_bytes(download)
    first, second = read_seeds(path)
    assert first == replace(
        first,
        url="https://a.example/x?q=1;2",
        category="-1; nieuws",
        max_bytes=2 << 30,
        max_depth=0,
        delay=1.234,
        exclude=("/agenda/", "re:a{1,2}b"),
    )
    assert (first.metadata["=sum"], second.url, second.bare) == ("@cmd", "https://b.example/", True)


@pytest.mark.slow
def test_a_list_that_cannot_be_read_is_refused_beside_its_field(register):
    page = register.curator.get("/sites/add/").submit("Preview", urls="no address here")
    assert "holds no seeds" in page.tree.get_element_by_id("id_urls_error").text_content()
    assert page.tree.get_element_by_id("id_urls").value.strip() == "no address here"
    for content in (b"PK\x03\x04 broken", b"\x89PNG\0\0\0", b"url,scope,bereik\na.example,host,host\n"):
        error = register.preview(content, "mijn lijst.xlsx").tree.get_element_by_id("id_file_error")
        assert "mijn lijst.xlsx" in error.text_content()
        assert "/tmp" not in error.text_content()


@pytest.mark.slow
def test_passwords_in_a_spreadsheet_are_not_kept(register):
    register.preview("url,wachtwoord\na.example,hunter2\nhttps://me:hunter2@b.example/,\n")
    (reading,) = register.app.sql("SELECT reading FROM sites_upload WHERE collection_id = ?", register.id)
    assert "a.example" in reading[0]
    assert "hunter2" not in reading[0]
