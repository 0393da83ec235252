import json
import subprocess
import sys

import pytest

SITES = """\
url,name,category,frequency,permission,embargo,reading room
https://www.b.example/,,Nieuws,weekly,,,
http://a.example/,,Sport,daily,refused,,
https://c.example/,Zebra,Nieuws,,granted,2099-01-01,
https://d.example/,,,yearly,,2001-01-01,yes
"""
A, B, C, D = "http://a.example/", "https://www.b.example/", "Zebra", "https://d.example/"


def error_at(page, name):
    return page.tree.get_element_by_id(f"id_{name}_error").text_content()


def in_force(register):
    """What replay and search are told, and the sites that may be harvested."""
    program = f"""
import json, pathlib
from archiver.ui.server.startup import set_up
set_up(pathlib.Path({str(register.app.folder)!r}))
from archiver.ui.sites.models import KnownCollection
from archiver.ui.sites.rights import restrictions
collection = KnownCollection.objects.get(pk={register.id})
rules = [[r.url, r.scope, str(r.embargo_until), r.reading_room_only] for r in restrictions(collection)]
print(json.dumps([sorted(rules), sorted(site.url for site in collection.sites.harvestable())]))
"""
    return json.loads(subprocess.check_output([sys.executable, "-c", program]))


def test_errors_stand_beside_their_fields_and_the_input_is_kept(register):
    register.add(SITES)
    form = register.list().follow(C).follow("Edit")
    page = form.submit("Save", max_bytes="lots", exclude="*", embargo_until="2099-02-30", notes="Keep me")
    assert "write one like 500 MB" in error_at(page, "max_bytes")
    assert "would exclude everything" in error_at(page, "exclude")
    assert "is not a date" in error_at(page, "embargo_until")
    page = page.submit("Save", max_bytes="2 gb", exclude="", embargo_until="2099-02-28", url=A)
    assert "Another site in this collection" in error_at(page, "url")
    page = page.submit("Save", url="https://c.example/")
    assert "Most data 2 GB" in page.text
    assert "Keep me" in page.text


def test_two_curators_at_one_site_lose_nothing(register):
    register.add(SITES)
    mine = register.list().follow(C).follow("Edit")
    theirs = register.app.visitor("curator", "other").get(mine.url)
    theirs.submit("Save", scope="domain", notes="Theirs", reading_room_only="yes", max_bytes="2 GB")

    clash = mine.submit("Save", max_pages="50", notes="Mine", max_bytes="2000 MB")
    assert "“Theirs”. You have “Mine”" in error_at(clash, "notes")
    assert len(clash.tree.find_class("errorlist")) == 1
    clash.submit("Save", notes="Theirs and mine")
    row = register.rows()["https://c.example/"]
    merged = [row[name] for name in ("scope", "reading_room_only", "max_pages", "notes")]
    assert merged == ["domain", "yes", "50", "Theirs and mine"]

    register.list().follow(C).follow("Remove").submit("Remove")
    assert "Typed too late" in mine.submit("Save", notes="Typed too late").text


@pytest.mark.slow
def test_the_list_is_searched_filtered_and_sorted(register):
    register.add(SITES)
    for query, expected in {
        "": [A, B, D, C],
        "sort=-site": [C, D, B, A],
        "sort=frequency": [A, B, D, C],
        "sort=-category": [A, B, C, D],
        "q=https://www.A.example": [A],
        "q=nieuws+zeb": [C],
        "q=%25": [],
        "category=nieuws": [B, C],
        "frequency=none": [C],
        "rights=refused": [A],
        "rights=embargo": [C],
        "rights=room": [D],
        "rights=nonsense": [],
        "verdict=none&sort=nonsense&page=99": [A, B, D, C],
        "verdict=attention&sort=harvest": [],
        "sort=-rights&q=c.example": [C],
    }.items():
        assert register.shown(query) == expected, query


@pytest.mark.slow
def test_many_sites_are_changed_at_once(register):
    register.add(SITES)
    assert "No site is selected" in register.list().submit("Change").text
    form = register.list("category=Nieuws").submit("Change", all="1")
    assert "Nothing would change" in form.submit("Save").text
    assert "2 sites were changed" in form.submit("Save", frequency="", max_bytes="1 GB", exclude="/a/").text

    ticked = register.list().tree.xpath("//input[@name='site']/@value")[1:]
    register.list().submit("Change", site=ticked).submit("Save", exclude="/b/", clear="category")
    names = ("frequency", "max_bytes", "exclude", "category", "embargo_until", "reading_room_only")
    assert [[row[name] for name in names] for row in register.rows().values()] == [
        ["", "1 GB", "/a/\n/b/", "", "", "no"],
        ["daily", "", "", "Sport", "", "no"],
        ["", "1 GB", "/a/\n/b/", "", "2099-01-01", "no"],
        ["yearly", "", "/b/", "", "2001-01-01", "yes"],
    ]


@pytest.mark.slow
def test_a_selection_never_grows_unseen(register):
    register.add(SITES)
    question = register.list().submit("Remove", all="1")
    register.add("late.example")
    assert "The selection has changed" in question.submit("Remove").text
    assert len(register.rows()) == 5
    assert "No site is selected" in register.curator.get("/sites/remove/?all=1&collection=99999").text


@pytest.mark.slow
def test_rights_outlast_a_change_of_address_or_scope_a_move_and_a_removal(register, new_register):
    register.add(SITES)
    other = new_register()
    other.add(B)
    embargo, room = ["https://c.example/", "", "2099-01-01", False], [D, "", "None", True]
    refusal = [A, "", "None", False]
    assert in_force(register) == [[refusal, embargo, room], ["https://c.example/", D, B]]

    register.list().follow(C).follow("Edit").submit("Save", url="https://new.example/", scope="page")
    register.list().follow(C).follow("Edit").submit("Save", embargo_until="2100-01-01")
    moved = register.list().submit("Move", all="1").submit("Move", target=other.id)
    assert "1 site stays where it was" in moved.text
    assert (register.shown(), other.shown()) == ([B], [A, B, D, C])
    rules = [
        refusal,
        ["https://c.example/", "", "2100-01-01", False],
        room,
        ["https://new.example/", "page", "2100-01-01", False],
    ]
    assert in_force(register)[0] == rules

    other.list().submit("Remove", all="1").submit("Remove")
    assert in_force(register)[0] == rules
    assert in_force(other) == [[refusal, *rules[2:]], []]
    assert "after their owners refused" in other.preview("www.a.example").text

    kept = register.curator.get("/collections/").follow("Rules of removed sites").tree
    (lift,) = kept.xpath("//tr[td=$url and td=$name]//a/@href", url=D, name=register.name)
    register.curator.get(lift).submit("Lift the rule")
    assert in_force(register)[0] == [rule for rule in rules if rule != room]
